// Each syntax of scf.
func.func @loops(%n: index, %c: i1, %x: f32, %w: i32, %t: tensor<8xf32>) {
  %c1 = arith.constant 1 : index
  scf.for unsigned %i = %w to %w step %w : i32 {
  } {my.tag}
  %0:2 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %x, %b = %n) -> (f32, index) {
    %r = scf.if %c -> f32 {
      scf.yield %a : f32
    } else {
      scf.yield %x : f32
    }
    scf.if %c {
    }
    scf.yield %r, %i : f32, index
  }
  %1 = scf.while (%a = %0#0) : (f32) -> index {
    scf.condition(%c) %n : index
  } do {
  ^bb0(%b: index):
    scf.yield %x : f32
  } attributes {my.tag}
  %2 = scf.execute_region -> index no_inline {
    cf.br ^next
  ^next:
    scf.yield %1 : index
  }
  %3 = scf.index_switch %2 -> f32
  case -2 { scf.yield %x : f32 }
  default { scf.yield %0#0 : f32 }
  scf.index_switch %2
  case 1 { scf.yield }
  default { }
  scf.parallel (%i, %j) = (%c1, %c1) to (%n, %n) step (%c1, %c1) {
  }
  %4 = scf.parallel (%i) = (%c1) to (%n) step (%c1) init (%3) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%p: f32, %q: f32):
      %s = arith.addf %q, %p : f32
      scf.reduce.return %s : f32
    }
  }
  scf.forall (%i, %j) = (0, %c1) to (%n, 8) step (2, 1) {
  }
  %5 = scf.forall (%i) in (8) shared_outs(%out = %t) -> tensor<8xf32> {
    %one = tensor.extract_slice %t[%i] [1] [1] : tensor<8xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %one into %out[%i] [1] [1] : tensor<1xf32> into tensor<8xf32>
    }
  } {mapping = [#gpu.thread<x>]}
  return
}
