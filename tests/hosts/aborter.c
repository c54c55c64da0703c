/* Prints a little more than a buffer holds, and crashes. What has left the buffer ends in "hp=1". */

#include <stdio.h>
#include <stdlib.h>

int main(void) {
    for (int line = 0; line < 400; line++) printf("hp=%d\n", 1000000);
    abort();
}
