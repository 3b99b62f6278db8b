const WORDS = ["amber", "brisk", "cedar", "dusky", "eager", "flint", "grove", "hazel", "ivory", "jolly", "khaki"];

let made = 0;

export const build = (count) =>
  Array.from({ length: count }, () => {
    const id = ++made;
    return { id, label: `${WORDS[id % 11]} ${WORDS[id % 7]} ${WORDS[id % 5]}` };
  });
