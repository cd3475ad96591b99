; What compiled code needs beyond itself in WebAssembly. A name after a dollar sign is filled in.

@kreeda_house_rules = global [$WORDS x i64] zeroinitializer

define i64 @last_fault() {
  %word = load i64, ptr @kreeda_house_rules
  ret i64 %word
}

define void @install_house_rule() {
  $INSTALLS
  ret void
}

; Only a house rule's lists take memory, and none outlives its call. So each call takes from one heap, and gives it
; all back at its end. A block is laid out as Numba's own: its count of references, a destructor and its argument,
; its data, and its size.

%block = type { i64, ptr, ptr, ptr, i64 }
@heap = global [33554432 x i8] zeroinitializer, align 16
@used = global i64 0

define ptr @take(i64 %size) {
  %first = load i64, ptr @used
  %padded = add i64 %size, 15
  %rounded = and i64 %padded, -16
  %room = sub i64 33554432, %first
  %fits = icmp ule i64 %rounded, %room
  %taken = select i1 %fits, i64 %rounded, i64 0
  %end = add i64 %first, %taken
  store i64 %end, ptr @used
  %address = getelementptr i8, ptr @heap, i64 %first
  %result = select i1 %fits, ptr %address, ptr null
  ret ptr %result
}

define ptr @NRT_MemInfo_varsize_realloc(ptr %block, i64 %size) {
  %data_at = getelementptr %block, ptr %block, i32 0, i32 3
  %size_at = getelementptr %block, ptr %block, i32 0, i32 4
  %data = call ptr @take(i64 %size)
  %is_full = icmp eq ptr %data, null
  br i1 %is_full, label %done, label %move
move:
  %old_data = load ptr, ptr %data_at
  %old_size = load i64, ptr %size_at
  %kept = call i64 @llvm.umin.i64(i64 %size, i64 %old_size)
  call void @llvm.memcpy.p0.p0.i64(ptr %data, ptr %old_data, i64 %kept, i1 false)
  store ptr %data, ptr %data_at
  store i64 %size, ptr %size_at
  br label %done
done:
  ret ptr %data
}

define ptr @NRT_MemInfo_new_varsize_dtor(i64 %size, ptr %destructor) {
  %whole = add i64 %size, 32
  %block = call ptr @take(i64 %whole)
  %is_full = icmp eq ptr %block, null
  br i1 %is_full, label %done, label %fill
fill:
  %data = getelementptr i8, ptr %block, i32 32
  %with_data = insertvalue %block { i64 1, ptr null, ptr null, ptr null, i64 0 }, ptr %data, 3
  %with_size = insertvalue %block %with_data, i64 %size, 4
  store %block %with_size, ptr %block
  br label %done
done:
  ret ptr %block
}

define void @NRT_MemInfo_call_dtor(ptr %block) {
  ret void
}

; For each entry point:

declare i32 @rule_$KEY(ptr, ptr, ptr, ptr, ptr)

define i64 @call_$KEY(ptr %state, ptr %rules, ptr %call) {
  %result = alloca i64
  %exception = alloca ptr
  %before = load i64, ptr @used
  call i32 @rule_$KEY(ptr %result, ptr %exception, ptr %state, ptr %rules, ptr %call)
  store i64 %before, ptr @used
  ret i64 0
}

define void @install_$KEY() {
  store i64 $KEY, ptr getelementptr (i64, ptr @kreeda_house_rules, i32 $KEY_WORD)
  %address = ptrtoint ptr @call_$KEY to i64
  store i64 %address, ptr getelementptr (i64, ptr @kreeda_house_rules, i32 $ADDRESS_WORD)
  ret void
}
