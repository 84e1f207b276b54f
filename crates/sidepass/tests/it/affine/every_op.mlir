#window = affine_set<(i)[n] : (i >= 3, i <= n, i mod 2 == 1)>
#shift = affine_map<(i)[n] -> (n + i)>
func.func @every_op(%A: memref<?x?xf32>, %cell: memref<f32>, %n: index, %m: index, %x: f32) {
  %r:2 = affine.for %i = max affine_map<()[s] -> (s, 0)>()[%n] to %m step 2
      iter_args(%a = %x, %b = %n) -> (f32, index) {
    %k = affine.apply #shift(%i)[%n] {note}
    %v = affine.load %A[symbol(%n) + %i, %k * 2 - %i ceildiv 3] {note} : memref<?x?xf32>
    affine.store %v, %cell[] : memref<f32>
    %w = affine.vector_load %A[%i, 1] : memref<?x?xf32>, vector<4xf32>
    affine.vector_store %w, %A[%i, %i] : memref<?x?xf32>, vector<4xf32>
    affine.prefetch %A[%i, 5], read, locality<3>, data : memref<?x?xf32>
    affine.prefetch %A[0, %k], write, locality<0>, instr : memref<?x?xf32>
    %low = affine.min affine_map<(i) -> (i, 4)>(%i)
    %high = affine.max affine_map<()[s] -> (s, 4)>()[%n] {note}
    %z:2 = affine.if #window(%i)[%n] -> (f32, index) {
      affine.yield {note} %x, %low : f32, index
    } else {
      affine.yield %v, %high : f32, index
    } {note}
    affine.if affine_set<() : ()>() {
    } else {
    }
    affine.for %j = -4 to min affine_map<(i) -> (i, 9)>(%i) {
    }
    affine.yield %a, %b : f32, index
  } {note}
  %p = affine.parallel (%i, %j) = (0, max(%n, symbol(%m))) to (min(10, %m + %n, %m), %n)
      step (1, 2) reduce ("addf") -> f32 {
    affine.yield %x : f32
  }
  affine.parallel () = () to () {
  } {note}
  %d:2 = affine.delinearize_index %n into (4, %m) : index, index
  %l = affine.linearize_index disjoint [%n, %m] by (4, %m) : index
  %o = affine.linearize_index [%n, %m] by (4) : index
  return
}
