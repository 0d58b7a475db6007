// The functions' bundles get this file in place of ioredis's table of commands. ioredis makes two methods for each
// command in `list` while it loads, which for all of them takes a sixth of a function's start-up.
const commands = require('@ioredis/commands/built');

// `buildFunction` puts a constant in place of this variable. Any other command can still be sent with `call`.
module.exports = { ...commands, list: process.env.COMMANDS_IN_BUNDLE?.split(' ') };
