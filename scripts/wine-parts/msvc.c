// What Rust's library takes from Microsoft's C runtime, and MinGW's lacks. Only their addresses are used.
int _fltused;
const void* type_info_table __asm__("\"??_7type_info@@6B@\"");
