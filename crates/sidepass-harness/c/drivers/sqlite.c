/* Runs the SQL on stdin against a database in memory, and prints the rows. */
#include "read_input.h"
#include <sqlite3.h>

static int print_row(void *unused, int count, char **values, char **names) {
    (void)unused, (void)names;
    for (int i = 0; i < count; i++) printf("%s%c", values[i] ? values[i] : "NULL", i + 1 < count ? '|' : '\n');
    return 0;
}

int main(void) {
    size_t size;
    char *sql = (char *)read_input(&size), *error = NULL;
    sqlite3 *database;
    sql[size] = 0;
    require(sqlite3_open(":memory:", &database) == SQLITE_OK, "open");
    int status = sqlite3_exec(database, sql, print_row, NULL, &error);
    require(status == SQLITE_OK, error);
    return sqlite3_close(database);
}
