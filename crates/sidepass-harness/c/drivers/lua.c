/* Runs the Lua script that the argument names, or else the one on stdin. */
#include <lauxlib.h>
#include <lualib.h>

int main(int argc, char **argv) {
    lua_State *state = luaL_newstate();
    luaL_openlibs(state);
    int failed = luaL_dofile(state, argc > 1 ? argv[1] : NULL);
    if (failed) fprintf(stderr, "%s\n", lua_tostring(state, -1));
    lua_close(state);
    return failed;
}
