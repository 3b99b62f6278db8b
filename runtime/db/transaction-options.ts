/** The options of `db.transaction`. They are declared here because a database from `db.connect` takes them too. */
export const TRANSACTION_OPTIONS = {
  isolation: {
    type: '"serializable" | "repeatable_read" | "read_committed"',
    about: "How far other transactions are kept apart. SQLite is always serializable",
    default: '`"serializable"`',
  },
  retries: {
    type: "int",
    range: [0, 20],
    about: 'How many times to run the function again after a `"conflict"`, whatever else it has done',
    default: "20 if all that the function has done can be taken back, else none",
  },
} as const;
