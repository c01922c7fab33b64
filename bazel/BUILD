exports_files([
    "exports.map",
    "tenure.pc",
    "tenure-reader.pc",
])
