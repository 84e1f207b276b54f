// Each syntax of memref.
memref.global "private" constant @table : memref<2xi32> = dense<[1, 2]> {alignment = 16}
memref.global @zeroed : memref<4xf32> = uninitialized
memref.global "private" @external : memref<f32>
func.func @memory(%n: index, %x: f32, %shape: memref<1xindex>, %bytes: memref<64xi8>, %tag: memref<1xi32>) {
  %0 = memref.alloc(%n) {alignment = 8} : memref<4x?xf32>
  %1 = memref.alloca()[%n] : memref<4xf32, strided<[1], offset: ?>>
  %2 = memref.get_global @zeroed : memref<4xf32>
  %3 = memref.realloc %2(%n) : memref<4xf32> to memref<?xf32>
  %4 = memref.load %0[%n, %n] {nontemporal = true} : memref<4x?xf32>
  memref.store %4, %3[%n] : memref<?xf32>
  memref.copy %2, %3 : memref<4xf32> to memref<?xf32>
  memref.prefetch %2[%n], write, locality<3>, data : memref<4xf32>
  %5 = memref.atomic_rmw maximumf %x, %2[%n] : (f32, memref<4xf32>) -> f32
  %6 = memref.generic_atomic_rmw %2[%n] : memref<4xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %5 : f32
  }
  %7 = memref.memory_space_cast %2 : memref<4xf32> to memref<4xf32, 1>
  memref.dma_start %2[%n], %7[%n], %n, %tag[%n], %n, %n : memref<4xf32>, memref<4xf32, 1>, memref<1xi32>
  memref.dma_wait %tag[%n], %n : memref<1xi32>
  %8 = memref.cast %0 : memref<4x?xf32> to memref<*xf32>
  %9 = memref.rank %8 : memref<*xf32>
  %10 = memref.dim %0, %9 : memref<4x?xf32>
  %11 = memref.assume_alignment %2, 16 : memref<4xf32>
  %12 = memref.extract_aligned_pointer_as_index %11 : memref<4xf32> -> index
  %base, %offset, %size, %stride = memref.extract_strided_metadata %2 : memref<4xf32> -> memref<f32>, index, index, index
  %13 = memref.reinterpret_cast %8 to offset: [%offset], sizes: [2, %10], strides: [%12, 1] : memref<*xf32> to memref<2x?xf32, strided<[?, 1], offset: ?>>
  %14 = memref.subview %0[1, %n] [1, 2] [1, 1] : memref<4x?xf32> to memref<2xf32, strided<[1], offset: ?>>
  %15 = memref.view %bytes[%n][%n] : memref<64xi8> to memref<?xf32>
  %16 = memref.transpose %0 (i, j) -> (j, i) : memref<4x?xf32> to memref<?x4xf32, strided<[1, ?]>>
  %17 = memref.collapse_shape %0 [[0, 1]] : memref<4x?xf32> into memref<?xf32>
  %18 = memref.expand_shape %17 [[0, 1]] output_shape [2, %n] : memref<?xf32> into memref<2x?xf32>
  %19 = memref.reshape %2(%shape) : (memref<4xf32>, memref<1xindex>) -> memref<?xf32>
  %20:2 = memref.distinct_objects %2, %19 : memref<4xf32>, memref<?xf32>
  %21 = memref.alloca_scope -> f32 {
    memref.alloca_scope.return %6 : f32
  }
  %22 = memref.view %bytes[%n][] : memref<64xi8> to memref<4xf32, strided<[1]>>
  memref.alloca_scope {
  }
  memref.dealloc %0 : memref<4x?xf32>
  return
}
