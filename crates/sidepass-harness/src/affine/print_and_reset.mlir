func.func private @printI64(i64)
func.func private @printComma()
func.func private @printNewline()

func.func @reset(%memory: memref<16xi64>) {
  affine.for %i = 0 to 16 {
    %value = arith.index_cast %i : index to i64
    affine.store %value, %memory[%i] : memref<16xi64>
  }
  return
}

func.func @print_and_reset(%memory: memref<16xi64>) {
  affine.for %i = 0 to 16 {
    %value = affine.load %memory[%i] : memref<16xi64>
    func.call @printI64(%value) : (i64) -> ()
    func.call @printComma() : () -> ()
  }
  call @reset(%memory) : (memref<16xi64>) -> ()
  return
}
