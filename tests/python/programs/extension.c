/* An extension that loses memory in three ways, keeps an object in a global, and calls back. */
#include <Python.h>

static PyObject *kept_in_c;

static PyObject *lose_block(PyObject *self, PyObject *unused) {
    Py_BEGIN_ALLOW_THREADS;
    char *volatile block = calloc(1, 1000);
    (void)block;
    Py_END_ALLOW_THREADS;
    Py_RETURN_NONE;
}

static PyObject *forget_decref(PyObject *self, PyObject *unused) {
    PyObject *volatile forgotten = PyBytes_FromStringAndSize(NULL, 1000);
    (void)forgotten;
    Py_RETURN_NONE;
}

static PyObject *keep(PyObject *self, PyObject *object) {
    kept_in_c = kept_in_c ? kept_in_c : PyList_New(0);
    PyList_Append(kept_in_c, object);
    Py_RETURN_NONE;
}

static PyObject *call_back(PyObject *self, PyObject *function) {
    Py_XDECREF(PyObject_CallNoArgs(function));
    Py_RETURN_NONE;
}

static PyMethodDef methods[] = {{"lose_block", lose_block, METH_NOARGS},
                                {"forget_decref", forget_decref, METH_NOARGS},
                                {"keep", keep, METH_O},
                                {"call_back", call_back, METH_O},
                                {0}};

static PyModuleDef module = {PyModuleDef_HEAD_INIT, "extension", NULL, -1, methods};

PyMODINIT_FUNC PyInit_extension(void) {
    return PyModule_Create(&module);
}
