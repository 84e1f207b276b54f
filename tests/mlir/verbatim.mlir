// Custom syntax of dialects that are not read natively.
#id = affine_map<(i) -> (i)>
!vec = tensor<4xf32>
llvm.func @declared(i32, ...) -> i32
llvm.func @branches(%a: i32 {llvm.noundef} loc(#place), %c: i1) -> i32 attributes {
  passthrough = ["a{b"]
} {
  llvm.cond_br %c,
    ^def, ^exit(%a : i32)
^use:
  %sum = llvm.add %later, %a overflow<nsw> : i32 loc(#place)
  llvm.br ^exit(%sum : i32)
^def:
  %later = llvm.mlir.constant(1 : i32) : i32
  llvm.switch %a : i32, ^use [
    1: ^exit(%later : i32),
    2: ^use
  ]
^exit(%r: i32):
  llvm.return %r : i32
}
func.func @tensors(%t: !vec, %one: tensor<1xf32>, %m: memref<4xf32>, %x: f32) -> !vec {
  %empty = tensor.empty() : !vec
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  %0 = linalg.generic {indexing_maps = [#id, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
  ins(%t : !vec) // A comment with %x and {.
  outs(%empty : !vec) {
  ^bb0(%in: f32, %out: f32):
    %p = arith.mulf %x, %in : f32
    linalg.yield %p : f32
  } -> !vec
  %1 = linalg.map { arith.addf } ins(%0, %t : !vec, !vec) outs(%empty : !vec)
  %2 = tosa.add %1, %one : (!vec, tensor<1xf32>) -> !vec
  %3 = linalg.map ins(%2 : !vec) outs(%empty : !vec)
    (%in: f32, %init: f32) { linalg.yield %in : f32 }
  return %3 : !vec
}
func.func @launch(%n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %i = arith.addi %tx, %bx : index
    gpu.printf "%d }", %i : index
    gpu.terminator
  }
  return
}
emitc.func @unprefixed(%a: i32) -> i32 {
  %0 = add %a, %a : (i32, i32) -> i32
  verbatim "// text"
  return %0 : i32
}
#place = loc("a.c":1:1)
