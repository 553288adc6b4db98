"""The few functions of CPython's C API with which compiled code calls Python. An object is passed as its `id`."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from gluerl.compilation.kinds import Kind

OBJECT, SIZE, INT, DOUBLE, VOID = cgutils.voidptr_t, cgutils.intp_t, ir.IntType(32), ir.DoubleType(), ir.VoidType()


def _function(name: str, result: Any, *parameters: Any, raises: bool = False) -> Any:
    """With `raises`, an error that it reports is passed on as the exception that Python has pending."""
    kinds = tuple(types.float64 if part is DOUBLE else types.intp for part in parameters)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        given = zip(cgutils.unpack_tuple(builder, arguments[0]), parameters, strict=True)
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, parameters), name)
        value = builder.call(function, [builder.inttoptr(v, OBJECT) if part is OBJECT else v for v, part in given])
        if raises:
            with builder.if_then(builder.icmp_signed("==", value, result(None if result is OBJECT else -1)), False):
                context.call_conv.return_exc(builder)
        if result is OBJECT:
            return builder.ptrtoint(value, SIZE)
        return SIZE(0) if result is VOID else builder.sext(value, SIZE) if result is INT else value

    def typed(typing_context: Any, *arguments: Kind) -> Any:
        return (types.float64 if result is DOUBLE else types.intp)(types.StarArgTuple(kinds)), generate

    typed.__name__ = typed.__qualname__ = name
    return intrinsic(typed)


# These return a reference, which the caller must `release`.
call_method = _function("PyObject_VectorcallMethod", OBJECT, OBJECT, OBJECT, SIZE, OBJECT, raises=True)
call_with = _function("PyObject_CallOneArg", OBJECT, OBJECT, OBJECT, raises=True)
call = _function("PyObject_CallNoArgs", OBJECT, OBJECT, raises=True)
new_int = _function("PyLong_FromSsize_t", OBJECT, SIZE, raises=True)
new_float = _function("PyFloat_FromDouble", OBJECT, DOUBLE, raises=True)
new_tuple = _function("PyTuple_New", OBJECT, SIZE, raises=True)
as_tuple = _function("PySequence_Tuple", OBJECT, OBJECT, raises=True)

release = _function("Py_DecRef", VOID, OBJECT)
give_item = _function("PyTuple_SetItem", INT, OBJECT, SIZE, OBJECT)
borrow_item = _function("PyTuple_GetItem", OBJECT, OBJECT, SIZE)
length = _function("PyTuple_Size", SIZE, OBJECT)
is_instance = _function("PyObject_IsInstance", INT, OBJECT, OBJECT, raises=True)
is_true = _function("PyObject_IsTrue", INT, OBJECT, raises=True)

# These give -1 for what they cannot convert, and leave an error pending.
as_int = _function("PyLong_AsLongLong", SIZE, OBJECT)
as_float = _function("PyFloat_AsDouble", DOUBLE, OBJECT)
pending_error = _function("PyErr_Occurred", OBJECT)
clear_error = _function("PyErr_Clear", VOID)
