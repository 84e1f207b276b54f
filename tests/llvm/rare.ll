; Syntax that Clang seldom writes. LLVM accepts all of it.
module asm ".globl one"
module asm "one: ret"
%0 = type { i32, ptr }
%x = type <{ i8, %0 }>
%"odd name" = type opaque
$group = comdat any
@0 = private constant [4 x i8] c"; \22\00"
@"a b" = global %x zeroinitializer, section "data", comdat($group), !note !0
@other = alias %x, ptr @"a b"
@picked = ifunc void (), ptr @resolve

declare i32 @__CxxFrameHandler3(...)
declare void @takes(ptr byval(%x) %named, %0, ...) #0

define ptr @resolve() prefix { i32, i32 } { i32 1, i32 2 } { ret ptr null }

; Types and values share the names %0 and %x, and some values and blocks have no name.
define { i32, i1 } @shadows(i32, ptr %x, %0 %"pair 1") !note !{!"inline"} {
  %2 = getelementptr %x, ptr %x, i64 0, i32 1
  load %0, ptr %2
  %4 = extractvalue %0 %3, 0
  call void (ptr, %0, ...) @takes(ptr byval(%x) %x, %0 %"pair 1", i32 %0) [ "deopt"(i32 %4) ]
  %5 = cmpxchg weak ptr %x, i32 %0, i32 %4 syncscope("agent") acq_rel monotonic
  br label %6
  %7 = phi %0 [ { i32 1, ptr @0 }, %1 ], [ %7, %6 ]
  %8 = phi [2 x i8] [ [i8 1, i8 2], %1 ],
                    [ c"ab", %6 ]
  %v = add <2 x i32> <i32 1, i32 2>, zeroinitializer
  %w = va_arg ptr %x, %0
  br i1 true, label %6, label %"the end", !llvm.loop !1
"the end": ret { i32, i1 } %5
}

define void @funclets(ptr %p) personality ptr @__CxxFrameHandler3 {
  invoke void %p() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr %p]
  call void %p() [ "funclet"(token %pad) ]
  catchret from %pad to label %done
cleanup:
  %last = cleanuppad within none []
  cleanupret from %last unwind to caller
done:
  ret void
dead:
  %loop = add i32 %loop, 1
  unreachable
}

attributes #0 = { nounwind "key"="a, b" }
!named = !{!0, !2}
!0 = !{!"a;b", ptr @0, null}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}}
!2 = !{!3}
!3 = !{!2, i8 1}
