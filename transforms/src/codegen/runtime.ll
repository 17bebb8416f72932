; What generated code needs at run time. These functions are linked into the module on first use.
; ERRNO_ACCESSOR is replaced by the C library's name. Every function leaves errno as it found it.
; OPTIONAL becomes a linkage by which a program without that library still links.

; A run of bytes, and whether the region writes to it.
%span = type { i64, i64, i64 }

declare OPTIONAL ptr @ERRNO_ACCESSOR() nounwind
declare OPTIONAL ptr @malloc(i64) nounwind
declare OPTIONAL void @free(ptr) nounwind
declare i64 @llvm.smax.i64(i64, i64)
declare i64 @llvm.umax.i64(i64, i64)

; A static link has the accessor only if the program uses errno itself.
define internal ptr @polly_rs.errno(ptr %stand.in) nounwind {
start:
  %is.linked = icmp ne ptr @ERRNO_ACCESSOR, null
  br i1 %is.linked, label %linked, label %unused
linked:
  %errno = call ptr @ERRNO_ACCESSOR()
  ret ptr %errno
unused:
  ret ptr %stand.in
}

; The address 1 stands for a block of no bytes.
define internal noalias ptr @polly_rs.allocate(i64 %bytes) noinline nounwind {
start:
  %stand.in = alloca i32
  %is.empty = icmp eq i64 %bytes, 0
  br i1 %is.empty, label %empty, label %some
empty:
  ret ptr inttoptr (i64 1 to ptr)
some:
  %has.malloc = icmp ne ptr @malloc, null
  %has.free = icmp ne ptr @free, null
  %has.heap = and i1 %has.malloc, %has.free
  br i1 %has.heap, label %hosted, label %bare
bare:
  ret ptr null
hosted:
  %errno = call ptr @polly_rs.errno(ptr %stand.in)
  %saved = load volatile i32, ptr %errno
  %block = call ptr @malloc(i64 %bytes) nobuiltin
  store volatile i32 %saved, ptr %errno
  ret ptr %block
}

define internal void @polly_rs.release(ptr %block) noinline nounwind {
start:
  %stand.in = alloca i32
  %is.empty = icmp eq ptr %block, inttoptr (i64 1 to ptr)
  br i1 %is.empty, label %done, label %some
some:
  %errno = call ptr @polly_rs.errno(ptr %stand.in)
  %saved = load volatile i32, ptr %errno
  call void @free(ptr %block) nobuiltin
  store volatile i32 %saved, ptr %errno
  br label %done
done:
  ret void
}

; Appends one span to a list, and returns the list's new end.
define internal ptr @polly_rs.add_span(ptr %next, i64 %begin, i64 %end, i64 %written) nounwind {
  %with.begin = insertvalue %span poison, i64 %begin, 0
  %with.end = insertvalue %span %with.begin, i64 %end, 1
  %whole = insertvalue %span %with.end, i64 %written, 2
  store %span %whole, ptr %next, align 8
  %after = getelementptr %span, ptr %next, i64 1
  ret ptr %after
}

; Appends the bytes begin..end of each of the rows that a table points to.
define internal ptr @polly_rs.add_rows(ptr %list, ptr %table, i64 %stride, i64 %count, i64 %begin, i64 %end, i64 %written) noinline nounwind {
start:
  br label %test
test:
  %index = phi i64 [ 0, %start ], [ %index.next, %add ]
  %next = phi ptr [ %list, %start ], [ %after, %add ]
  %more = icmp slt i64 %index, %count
  br i1 %more, label %add, label %done
add:
  %offset = mul i64 %index, %stride
  %entry = getelementptr i8, ptr %table, i64 %offset
  %loaded = load i64, ptr %entry, align 1
  %row = freeze i64 %loaded
  %row.begin = add i64 %row, %begin
  %row.end = add i64 %row, %end
  %after = call ptr @polly_rs.add_span(ptr %next, i64 %row.begin, i64 %row.end, i64 %written)
  %index.next = add i64 %index, 1
  br label %test
done:
  ret ptr %next
}

; Orders the spans by their beginnings, with Shell's sort: rows mostly come in order, and qsort may allocate.
define internal void @polly_rs.sort_spans(ptr %list, i64 %count) nounwind {
start:
  br label %round
round:
  %wider = phi i64 [ %count, %start ], [ %gap, %next ]
  %scaled = mul i64 %wider, 3
  %narrower = udiv i64 %scaled, 11
  %gap = call i64 @llvm.umax.i64(i64 %narrower, i64 1)
  %sorted = icmp ule i64 %wider, 1
  br i1 %sorted, label %done, label %next
next:
  %index = phi i64 [ %gap, %round ], [ %index.next, %sink ], [ %index.next, %compare ]
  %index.next = add i64 %index, 1
  %more = icmp ult i64 %index, %count
  br i1 %more, label %sink, label %round
sink:
  %at = phi i64 [ %index, %next ], [ %before, %swap ]
  %before = sub i64 %at, %gap
  %inside = icmp sge i64 %before, 0
  br i1 %inside, label %compare, label %next
compare:
  %left = getelementptr %span, ptr %list, i64 %before
  %right = getelementptr %span, ptr %list, i64 %at
  %first = load %span, ptr %left, align 8
  %second = load %span, ptr %right, align 8
  %first.begin = extractvalue %span %first, 0
  %second.begin = extractvalue %span %second, 0
  %ordered = icmp sle i64 %first.begin, %second.begin
  br i1 %ordered, label %next, label %swap
swap:
  store %span %second, ptr %left, align 8
  store %span %first, ptr %right, align 8
  br label %sink
done:
  ret void
}

; Whether no written span overlaps another span. Sorts them, then tracks how far those seen so far reach.
define internal i1 @polly_rs.spans_are_apart(ptr %list, ptr %list.end) noinline nounwind {
start:
  %from = ptrtoint ptr %list to i64
  %to = ptrtoint ptr %list.end to i64
  %bytes = sub i64 %to, %from
  %count = udiv i64 %bytes, 24
  call void @polly_rs.sort_spans(ptr %list, i64 %count)
  br label %test
test:
  %at = phi ptr [ %list, %start ], [ %next, %check ]
  %reach = phi i64 [ -9223372036854775808, %start ], [ %reach.next, %check ]
  %written.reach = phi i64 [ -9223372036854775808, %start ], [ %written.reach.next, %check ]
  %finished = icmp eq ptr %at, %list.end
  br i1 %finished, label %done, label %check
check:
  %whole = load %span, ptr %at, align 8
  %begin = extractvalue %span %whole, 0
  %end = extractvalue %span %whole, 1
  %flag = extractvalue %span %whole, 2
  %written = icmp ne i64 %flag, 0
  %limit = select i1 %written, i64 %reach, i64 %written.reach
  %overlaps = icmp slt i64 %begin, %limit
  %reach.next = call i64 @llvm.smax.i64(i64 %reach, i64 %end)
  %written.reach.next = select i1 %written, i64 %reach.next, i64 %written.reach
  %next = getelementptr %span, ptr %at, i64 1
  br i1 %overlaps, label %done, label %test
done:
  %apart = phi i1 [ true, %test ], [ false, %check ]
  ret i1 %apart
}
