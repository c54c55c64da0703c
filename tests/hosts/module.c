/* A native Lua module, which finds Lua's functions in the program that loads it. */

struct lua_State;
void lua_pushinteger(struct lua_State *state, long long value);

int luaopen_module(struct lua_State *state) {
    lua_pushinteger(state, 42);
    return 1;
}
