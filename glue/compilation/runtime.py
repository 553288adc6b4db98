"""Numba's reference counts and its allocation of arrays, without their atomic instructions.

Those would double the cost of a step that makes an array. They are not needed: only the thread that runs a mirror
counts on its arrays, and the mirror keeps alive those that it has handed to Python.

An array's block starts with Numba's MemInfo: the count, a destructor, its argument, the data, the size, and then zeros.
"""

RUNTIME = """
declare ptr @NRT_Allocate(i64)
declare void @NRT_MemInfo_call_dtor(ptr)

define void @NRT_incref(ptr %count) {
    %borrowed = icmp eq ptr %count, null
    br i1 %borrowed, label %done, label %counted
counted:
    %old = load i64, ptr %count
    %new = add i64 %old, 1
    store i64 %new, ptr %count
    br label %done
done:
    ret void
}

define void @NRT_decref(ptr %count) {
    %borrowed = icmp eq ptr %count, null
    br i1 %borrowed, label %done, label %counted
counted:
    %old = load i64, ptr %count
    %new = sub i64 %old, 1
    store i64 %new, ptr %count
    %unused = icmp eq i64 %new, 0
    br i1 %unused, label %free, label %done
free:
    call void @NRT_MemInfo_call_dtor(ptr %count)
    br label %done
done:
    ret void
}

define ptr @NRT_MemInfo_alloc_aligned(i64 %size, i32 %alignment) {
    %align = zext i32 %alignment to i64
    %slack = add i64 %align, 63
    %total = call i64 @llvm.uadd.sat.i64(i64 %size, i64 %slack)
    %block = call ptr @NRT_Allocate(i64 %total)
    %failed = icmp eq ptr %block, null
    br i1 %failed, label %done, label %header
header:
    store [8 x i64] [i64 1, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0, i64 0], ptr %block
    %beyond = getelementptr i8, ptr %block, i64 %slack
    %mask = sub i64 0, %align
    %data = call ptr @llvm.ptrmask.p0.i64(ptr %beyond, i64 %mask)
    %data_field = getelementptr i64, ptr %block, i64 3
    store ptr %data, ptr %data_field
    %size_field = getelementptr i64, ptr %block, i64 4
    store i64 %size, ptr %size_field
    br label %done
done:
    ret ptr %block
}
"""
FUNCTIONS = ("NRT_incref", "NRT_decref", "NRT_MemInfo_alloc_aligned")
