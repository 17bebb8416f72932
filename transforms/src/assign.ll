; Fortran's `to = from` for arrays of intrinsic numbers or logicals that are allocated and have the same shape.
; If the two overlap, they must have the same strides, rising as in a plain section. Their cells are then in the same
; order in memory, and are copied from one end or the other, as memmove does.

; CFI_cdesc_t: the address, a cell's bytes, the version, then rank, type, attribute and flags, and the dimensions.
%descriptor = type { ptr, i64, i32, [4 x i8], [15 x %dimension] }
; The lower bound, the extent and the stride in bytes.
%dimension = type { i64, i64, i64 }

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare i64 @llvm.smin.i64(i64, i64)
declare i64 @llvm.smax.i64(i64, i64)

; Returns false, having done nothing, in all other cases.
define internal i1 @polly_rs.assign(ptr %to, ptr %from) noinline nounwind {
start:
  %to.kind.at = getelementptr %descriptor, ptr %to, i64 0, i32 3
  %from.kind.at = getelementptr %descriptor, ptr %from, i64 0, i32 3
  %to.kind = load <4 x i8>, ptr %to.kind.at, align 4
  %from.kind = load <4 x i8>, ptr %from.kind.at, align 4
  ; The attributes may differ. Flags mean a derived type or a foreign allocator.
  %wanted = insertelement <4 x i8> %from.kind, i8 0, i64 3
  %unlike = icmp ne <4 x i8> %to.kind, %wanted
  %matters = and <4 x i1> %unlike, <i1 true, i1 true, i1 false, i1 true>
  %differences = bitcast <4 x i1> %matters to i4
  %is.alike = icmp eq i4 %differences, 0
  %narrow.rank = extractelement <4 x i8> %to.kind, i64 0
  %rank = zext i8 %narrow.rank to i64
  %is.array = icmp ne i64 %rank, 0
  ; The types from 1 to 39 are the integers, reals, complex numbers and logicals.
  %type = extractelement <4 x i8> %to.kind, i64 1
  %type.index = sub i8 %type, 1
  %is.number = icmp ult i8 %type.index, 39
  %target = load ptr, ptr %to
  %source = load ptr, ptr %from
  %has.target = icmp ne ptr %target, null
  %has.source = icmp ne ptr %source, null
  %cell.at = getelementptr %descriptor, ptr %to, i64 0, i32 1
  %cell = load i64, ptr %cell.at
  %suits.1 = and i1 %is.alike, %is.array
  %suits.2 = and i1 %suits.1, %is.number
  %suits.3 = and i1 %suits.2, %has.target
  %suits = and i1 %suits.3, %has.source
  br i1 %suits, label %measure, label %refuse

measure:
  %level = phi i64 [ 0, %start ], [ %next.level, %measured ]
  ; The first `flat` dimensions have no gap on either side, and make a run of so many bytes.
  %flat = phi i64 [ 0, %start ], [ %next.flat, %measured ]
  %run = phi i64 [ %cell, %start ], [ %next.run, %measured ]
  ; The lowest offsets and the ends, for the target and the source.
  %low = phi <2 x i64> [ zeroinitializer, %start ], [ %next.low, %measured ]
  %high = phi <2 x i64> [ zeroinitializer, %start ], [ %next.high, %measured ]
  %rises = phi i1 [ true, %start ], [ %next.rises, %measured ]
  %to.extent.at = getelementptr %descriptor, ptr %to, i64 0, i32 4, i64 %level, i32 1
  %from.extent.at = getelementptr %descriptor, ptr %from, i64 0, i32 4, i64 %level, i32 1
  %extent = load i64, ptr %to.extent.at
  %from.extent = load i64, ptr %from.extent.at
  %conforms = icmp eq i64 %extent, %from.extent
  %has.cells = icmp sgt i64 %extent, 0
  %fits = and i1 %conforms, %has.cells
  br i1 %fits, label %measured, label %refuse

measured:
  %to.stride.at = getelementptr i64, ptr %to.extent.at, i64 1
  %from.stride.at = getelementptr i64, ptr %from.extent.at, i64 1
  %to.stride = load i64, ptr %to.stride.at
  %from.stride = load i64, ptr %from.stride.at
  %steps = sub i64 %extent, 1
  %to.way = mul i64 %steps, %to.stride
  %from.way = mul i64 %steps, %from.stride
  %way.0 = insertelement <2 x i64> poison, i64 %to.way, i64 0
  %way = insertelement <2 x i64> %way.0, i64 %from.way, i64 1
  %falls = icmp slt <2 x i64> %way, zeroinitializer
  %down = select <2 x i1> %falls, <2 x i64> %way, <2 x i64> zeroinitializer
  %up = select <2 x i1> %falls, <2 x i64> zeroinitializer, <2 x i64> %way
  %next.low = add <2 x i64> %low, %down
  %next.high = add <2 x i64> %high, %up
  %is.same = icmp eq i64 %to.stride, %from.stride
  %reach = extractelement <2 x i64> %high, i64 0
  %span = add i64 %reach, %cell
  %is.beyond = icmp sge i64 %to.stride, %span
  %is.in.order = and i1 %is.same, %is.beyond
  %next.rises = and i1 %rises, %is.in.order
  %is.next = icmp eq i64 %flat, %level
  %abuts = icmp eq i64 %to.stride, %run
  %joins.1 = and i1 %is.next, %abuts
  %joins = and i1 %joins.1, %is.same
  %longer = mul i64 %run, %extent
  %next.run = select i1 %joins, i64 %longer, i64 %run
  %next.level = add i64 %level, 1
  %next.flat = select i1 %joins, i64 %next.level, i64 %flat
  %goes.on = icmp ult i64 %next.level, %rank
  br i1 %goes.on, label %measure, label %shaped, !llvm.loop !0

shaped:
  %is.whole = icmp eq i64 %next.flat, %rank
  br i1 %is.whole, label %whole, label %parts
whole:
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 %next.run, i1 false)
  ret i1 true

parts:
  %target.address = ptrtoint ptr %target to i64
  %source.address = ptrtoint ptr %source to i64
  %distance = sub i64 %target.address, %source.address
  %to.low = extractelement <2 x i64> %next.low, i64 0
  %from.low = extractelement <2 x i64> %next.low, i64 1
  %to.high = extractelement <2 x i64> %next.high, i64 0
  %from.high = extractelement <2 x i64> %next.high, i64 1
  %to.first = add i64 %distance, %to.low
  %to.last = add i64 %distance, %to.high
  %first = call i64 @llvm.smax.i64(i64 %to.first, i64 %from.low)
  %last = call i64 @llvm.smin.i64(i64 %to.last, i64 %from.high)
  %gap = sub i64 %first, %last
  %overlaps = icmp slt i64 %gap, %cell
  %is.safe = select i1 %overlaps, i1 %next.rises, i1 true
  br i1 %is.safe, label %copy, label %refuse

copy:
  %is.above = icmp sgt i64 %distance, 0
  %is.backward = and i1 %overlaps, %is.above
  %direction = select i1 %is.backward, i64 -1, i64 1
  %end = add i64 %to.high, %cell
  %last.run = sub i64 %end, %next.run
  %offset = select i1 %is.backward, i64 %last.run, i64 0
  %target.start = getelementptr i8, ptr %target, i64 %offset
  %source.start = getelementptr i8, ptr %source, i64 %offset
  call void @polly_rs.assign_rows(ptr %to, ptr %from, ptr %target.start, ptr %source.start,
                                  i64 %level, i64 %next.flat, i64 %next.run, i64 %direction)
  ret i1 true
refuse:
  ret i1 false
}

; Walks along the dimension `level`, and through those below it down to `flat`.
define internal void @polly_rs.assign_rows(ptr %to, ptr %from, ptr %target.start, ptr %source.start,
                                           i64 %level, i64 %flat, i64 %run, i64 %direction) noinline nounwind {
start:
  %extent.at = getelementptr %descriptor, ptr %to, i64 0, i32 4, i64 %level, i32 1
  %to.stride.at = getelementptr %descriptor, ptr %to, i64 0, i32 4, i64 %level, i32 2
  %from.stride.at = getelementptr %descriptor, ptr %from, i64 0, i32 4, i64 %level, i32 2
  %extent = load i64, ptr %extent.at
  %to.stride = load i64, ptr %to.stride.at
  %from.stride = load i64, ptr %from.stride.at
  %to.step = mul i64 %to.stride, %direction
  %from.step = mul i64 %from.stride, %direction
  %below = sub i64 %level, 1
  %is.innermost = icmp eq i64 %level, %flat
  %bytes = select i1 %is.innermost, i64 %run, i64 0
  br label %row

row:
  %left = phi i64 [ %extent, %start ], [ %next.left, %next ]
  %target = phi ptr [ %target.start, %start ], [ %next.target, %next ]
  %source = phi ptr [ %source.start, %start ], [ %next.source, %next ]
  ; A call would take longer than moving a cell or a few ghost cells.
  switch i64 %bytes, label %long [
    i64 0, label %deeper
    i64 4, label %bytes.4
    i64 8, label %bytes.8
    i64 12, label %bytes.12
    i64 16, label %bytes.16
    i64 24, label %bytes.24
  ]
deeper:
  call void @polly_rs.assign_rows(ptr %to, ptr %from, ptr %target, ptr %source, i64 %below, i64 %flat, i64 %run, i64 %direction)
  br label %next
bytes.4:
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 4, i1 false)
  br label %next
bytes.8:
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 8, i1 false)
  br label %next
bytes.12:
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 12, i1 false)
  br label %next
bytes.16:
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 16, i1 false)
  br label %next
bytes.24:
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 24, i1 false)
  br label %next
long:
  call void @llvm.memmove.p0.p0.i64(ptr %target, ptr %source, i64 %bytes, i1 false)
  br label %next

next:
  %next.target = getelementptr i8, ptr %target, i64 %to.step
  %next.source = getelementptr i8, ptr %source, i64 %from.step
  %next.left = sub i64 %left, 1
  %is.done = icmp eq i64 %next.left, 0
  br i1 %is.done, label %done, label %row, !llvm.loop !1
done:
  ret void
}

!0 = distinct !{!0, !2, !3}
!1 = distinct !{!1, !2, !3}
!2 = !{!"llvm.loop.polly.done"}
!3 = !{!"llvm.loop.disable_nonforced"}
