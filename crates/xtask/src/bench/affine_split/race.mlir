// Prints the CPU time of @before, then that of @after, and so on in turns.
memref.global @in : memref<256x256xf32> = dense<1.0> {alignment = 64}
memref.global @out : memref<256x256xf32> = dense<1.0> {alignment = 64}
func.func private @clock() -> i64

func.func @run_before() attributes {no_inline} {
  %in = memref.get_global @in : memref<256x256xf32>
  %out = memref.get_global @out : memref<256x256xf32>
  call @before(%in, %out) : (memref<256x256xf32>, memref<256x256xf32>) -> ()
  return
}

func.func @run_after() attributes {no_inline} {
  %in = memref.get_global @in : memref<256x256xf32>
  %out = memref.get_global @out : memref<256x256xf32>
  call @after(%in, %out) : (memref<256x256xf32>, memref<256x256xf32>) -> ()
  return
}

func.func @main() {
  affine.for %round = 0 to 31 {
    %start = func.call @clock() : () -> i64
    affine.for %call = 0 to 16 { func.call @run_before() : () -> () }
    %middle = func.call @clock() : () -> i64
    affine.for %call = 0 to 16 { func.call @run_after() : () -> () }
    %end = func.call @clock() : () -> i64
    %before = arith.subi %middle, %start : i64
    %after = arith.subi %end, %middle : i64
    vector.print %before : i64
    vector.print %after : i64
  }
  return
}
