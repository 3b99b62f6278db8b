/** What stack traces call the command's script. A path could be a user's too, and bytecode keeps the one it was built at. */
export const SCRIPT_NAME = "quillo:command";
