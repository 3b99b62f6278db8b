const WORDS = [
  "Tom & Jerry",
  "<script>alert(1)</script>",
  'a "quoted" word',
  "plain words, and more of them",
  "it's late",
];

export const ROWS = Array.from({ length: 40 }, (_, index) => ({
  id: index + 1,
  message: `${(index * 7919) % 1000} ${WORDS[index % WORDS.length]}`,
}));

export const ROUTE_NUMBERS = Array.from({ length: 500 }, (_, index) => index);

export const byMessage = (a, b) => (a.message < b.message ? -1 : a.message > b.message ? 1 : 0);

export const NOTES_QUERY = "select id, message from notes where owner = ? order by id limit 20";
