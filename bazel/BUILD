exports_files(["exports.map"] + glob(["*.pc"]))
