/* A panic aborts, and a stripped binary's backtrace names nothing, so no frame is ever unwound.
   `-C force-unwind-tables=no` leaves these tables in. */
SECTIONS { /DISCARD/ : { *(.eh_frame) *(.eh_frame_hdr) } } INSERT AFTER .text;
