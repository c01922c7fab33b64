/* Who holds Python's objects. The search can come at any moment, with threads stopped in the middle
 * of a change, so every pointer is checked, and a fault costs only one object's references. */
#pragma once

void set_python_tracer(void);
