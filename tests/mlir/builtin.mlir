// Every built-in type and attribute, in spellings that MLIR does not print itself.
#map = affine_map<(i, j)[n] -> (i * 4 + n, j floordiv 2 - 1, (i + j) mod 3, i ceildiv n)>
#set = affine_set<(i)[n] : (i >= 0, i <= n - 1, i mod 2 == 0)>
!row = tensor<4x?xf32, "sparse">
#early = loc("a.c":1:2)
#file = #llvm.di_file<"a.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = true, emissionKind = Full>
module @"a module" attributes {my.flag} {
  "my.types"() {
    ints = [i0, i1, si8, ui64, i129, index, none],
    floats = [f16, bf16, tf32, f32, f64, f80, f128, f8E5M2, f8E4M3, f8E3M4, f8E4M3FN, f8E5M2FNUZ,
              f8E4M3FNUZ, f8E4M3B11FNUZ, f8E8M0FNU, f6E2M3FN, f6E3M2FN, f4E2M1FN],
    shaped = [vector<f32>, vector<2x[4]xi8>, tensor<0x4xf32>, tensor<*xcomplex<f64>>, !row,
              tensor<2 x 3 x vector<2xindex>>, memref<*xf32, 3>, memref<f32>, memref<4xf32, 0>,
              memref<?x4xf32, strided<[?, -1], offset: ?>, "global">, memref<2xmemref<2xi8>>,
              memref<4xf32, affine_map<(i) -> (i)>>, memref<4xf32, affine_map<(i) -> (i + 1)>, 2 : i32>],
    others = [tuple<>, tuple<i1, !row>, () -> (), (i8) -> ((i8) -> i8), !my.t<"a>", [(b)], c -> d>, !my<"x">]
  } : () -> ()
  "my.numbers"() {
    ints = [0x7f : i8, 255 : i8, -128 : si8, 255 : ui8, 1 : i1, true, -9223372036854775808, 7 : index,
            340282366920938463463374607431768211455 : i128, 340282366920938463463374607431768211455 : ui128,
            -1 : i200, 1606938044258990275541962092341162602522202993782792835301375 : i256,
            -803469022129495137770981046170581301261101496891396417650688 : si200],
    floats = [1., 0.1, -0.0, 1.0e+300, 4.9e-324, 0x7FF8000000000001 : f64, 0.1 : f32, 0xFF800000 : f32,
              1.0e39 : f32, 0.1 : f16, 6.0e-8 : f16, 0.3 : bf16, 0.3 : tf32, 0.1 : f80, 0.1 : f128,
              0x7FFF8000000000000000000000000001 : f128, 0.3 : f8E5M2, 0.3 : f8E4M3, 0.3 : f8E3M4,
              448.0 : f8E4M3FN, 1000.0 : f8E4M3FN, -0.0 : f8E5M2FNUZ, 0.3 : f8E4M3FNUZ, 0x80 : f8E4M3FNUZ,
              0.3 : f8E4M3B11FNUZ, 0.25 : f8E8M0FNU, 0x00 : f8E8M0FNU, 0.3 : f6E2M3FN, 5.0 : f6E3M2FN,
              -2.5 : f4E2M1FN]
  } : () -> ()
  "my.elements"() {
    arrays = [array<i1: true, false>, array<i8>, array<i64: -1, 2>, array<f32: 1.5, 0x7F800000>],
    dense = [dense<[[1, 2], [3, -4]]> : tensor<2x2xi4>, dense<[7, 7]> : vector<2xui8>, dense<> : tensor<0xf32>,
             dense<"0x0000803F00000040"> : tensor<2xf32>, dense<[true, false]> : tensor<2xi1>,
             dense<"0x05"> : tensor<3xi1>, dense<[(1.0, 2.0), (3.0, 4.0)]> : tensor<2xcomplex<f32>>,
             dense<["a", "b\n"]> : tensor<2x!my.string>, dense<[-1, 2]> : tensor<2xsi130>, dense<3> : tensor<index>],
    sparse = [sparse<[[0, 1], [1, 0]], [1.0, 2.0]> : tensor<2x2xf32>, sparse<> : tensor<2xi8>,
              sparse<[[1, 1]], 5> : tensor<2x2xi8>],
    resource = dense_resource<blob> : tensor<2xi8>
  } : () -> ()
  "my.others"() <{"odd key" = unit, nested = {z = 1, a = {}}}> {
    strings = ["", "tab\t\"quote\"\\\00\FF é", "typed" : i32],
    symbols = [@a, @a::@"b c"::@d],
    affine = [#map, #set, affine_map<() -> ()>, strided<[]>],
    distinct = [distinct[1]<42 : i32>, distinct[2]<>, #unit],
    dialect = [#my.a<1, {b}>, #my<"c"> : i8, #my.d],
    places = [loc(unknown), loc("f":1:2 to :9), loc("f":1:2 to 3:4), loc("name"("g":5:6)),
              loc(callsite(#early at "h":7:8)), loc(fused<"why">["a", "b"])]
  } : () -> ()
  "my.graph"() ({
  ^bb0(%in: i32 loc(#late)):
    %a = "my.and"(%in, %b#1) : (i32, i32) -> i32 loc(#early)
    %b:2, %c = "my.split"(%a) : (i32) -> (i32, i32, !row) loc(#late)
  }, {}, {
  ^empty:
  }) : () -> ()
}
#late = loc(fused<#unit>[#early, "b.c":3:4])
{-#
  dialect_resources: { builtin: { blob: "0x010000000102" } }
#-}
