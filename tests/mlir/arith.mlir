// Each syntax of func, arith, math and cf.
func.func private @declared(i32 {my.a}, f32) -> (i32 {my.b = 1}) attributes {no_inline}
func.func @ints(%a: i32, %b: i32 {my.c}, %v: vector<4xi32>, %m: vector<4xi1>) -> (i32, i1) {
  %0 = arith.addi %b, %a overflow<nuw, nsw> {my.tag} : i32
  %1 = arith.subi %0, %a overflow<none> : i32
  %2 = arith.divsi %1, %b exact : i32
  %3 = arith.remui %2, %b : i32
  %sum, %carry = arith.addui_extended %3, %a : i32, i1
  %wide:2 = arith.mulsi_extended %sum, %a : i32
  %4 = arith.cmpi "ult", %v, %v : vector<4xi32>
  %5 = arith.select %4, %v, %v : vector<4xi1>, vector<4xi32>
  %6 = arith.select %carry, %wide#0, %wide#1 : i32
  %7 = arith.trunci %6 overflow<nsw> : i32 to i8
  %8 = arith.extui %m : vector<4xi1> to vector<4xi32>
  %9 = arith.index_cast %7 : i8 to index
  %10 = math.ctpop %6 : i32
  %11 = math.ipowi %10, %a : i32
  %t = arith.constant {my.tag} dense<[1, 2]> : tensor<2xi8>
  %x:2 = builtin.unrealized_conversion_cast %t, %9 : tensor<2xi8>, index to i64, f32 {my.tag}
  %y = builtin.unrealized_conversion_cast to i8
  return %11, %carry : i32, i1
}
func.func nested @floats(%a: f32, %n: i32, %s: f8E8M0FNU) -> f32 {
  %0 = arith.mulf %a, %a fastmath<ninf,nnan> : f32
  %1 = arith.negf %0 fastmath<fast> : f32
  %2 = arith.cmpf uno, %0, %1 fastmath<afn> : f32
  %3 = arith.truncf %1 toward_zero fastmath<none> : f32 to f16
  %4 = arith.extf %3 : f16 to f64
  %5 = arith.scaling_truncf %a, %s : f32, f8E8M0FNU to f4E2M1FN
  %6 = arith.scaling_extf %5, %s : f4E2M1FN, f8E8M0FNU to f32
  %7 = arith.bitcast %6 : f32 to i32
  %8 = arith.sitofp %7 : i32 to f32
  %9 = math.fma %8, %a, %a : f32
  %10 = math.clampf %9 to [%a, %8] : f32
  %11 = math.fpowi %10, %n : f32, i32
  %12 = math.isnan %11 {fastmath = #arith.fastmath<nsz>} : f32
  %sin, %cos = math.sincos %11 : f32
  func.return %cos : f32
}
func.func @branches(%c: i1, %a: i32, %f: f32) -> i32 {
  %callee = constant @declared : (i32, f32) -> i32
  cf.assert %c, "it \"holds\""
  cf.cond_br %c weights([1, 9]), ^late, ^exit(%a : i32)
^early:
  %r = call_indirect %callee(%later, %f) : (i32, f32) -> i32
  cf.switch %r : i32, [default: ^exit(%a : i32), -1: ^late, 7: ^exit(%r : i32)]
^late:
  %later = call @declared(%a, %f) : (i32, f32) -> i32
  cf.switch %later : i32, [default: ^early]
^dead:
  cf.br ^exit(%a : i32) {my.tag}
^exit(%result: i32):
  return %result : i32
}
