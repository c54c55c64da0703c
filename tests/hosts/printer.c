/* Prints without flushing, and then waits for a line of input. */

#include <stdio.h>
#include <unistd.h>

int main(void) {
    char line[16];
    printf("frame_ms=%.1f player.hp=%d\n", 16.4, 80);
    return read(0, line, sizeof line) > 0 ? 7 : 1;
}
