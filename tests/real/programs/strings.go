// Loses strings in C's heap.
package main

// #include <stdlib.h>
import "C"
import "strings"

func main() {
	text := strings.Repeat("x", 1000)
	for i := 0; i < 5000; i++ {
		C.CString(text)
	}
	C.exit(0)
}
