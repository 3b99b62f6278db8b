// Work whose time should grow in step with its input: each is an expression, and its answer for n items.

/** What the expressions may use, made before the clock starts. */
export const INPUTS = `
let ints = for i in 0..n => (i * 7919) % n
let words = map(ints, (i) => \`w\${i}\`)
let rows = map(ints, (i) => { id: i, shelf_number: i % 100 })
let table = reduce(words, {}, (all, word) => set(all, word, 1))
let latin = repeat("abcdé fghi", n / 10)
let greek = repeat("αβγδε ζηθι", n / 10)
let emoji = repeat("ab🙂de f🙂hi", n / 10)
let document = json.stringify(rows)`;

export const HELPERS = `
fn spaces_by_index(text) {
    let found = 0
    let at = 0
    while at < len(text) {
        if text[at] == " " { found += 1 }
        at += 1
    }
    found
}
fn spaces_by_slice(text) = count(0..len(text), (at) => slice(text, at, at + 1) == " ")
fn spaces_by_drop(text) {
    let found = 0
    while len(text) > 0 {
        if text[0] == " " { found += 1 }
        text = drop(text, 1)
    }
    found
}
fn grown_to(length, piece) {
    let text = ""
    while len(text) < length { text += piece }
    len(text)
}
fn both_grown_to(length) {
    let a = ""
    let b = ""
    while len(a) + len(b) < length {
        a += "🙂"
        b += "🙃"
    }
    len(a) + len(b)
}
fn grown_by_its_end(steps) {
    let text = ""
    for _ in 0..steps { text += ends_with(text, "α") ? "," : "α" }
    len(text)
}
fn same_places(a, b) = count(0..len(a), (at) => a[at] == b[at])
fn drained_queue(queue) {
    let steps = 0
    while len(queue) > 0 {
        queue = first(queue) % 2 == 1 ? push(drop(queue, 1), 0) : drop(queue, 1)
        steps += 1
    }
    steps
}
fn drained_stack(stack) {
    let steps = 0
    while len(stack) > 0 {
        stack = last(stack) % 2 == 1 ? push(slice(stack, 0, -1), 0) : slice(stack, 0, -1)
        steps += 1
    }
    steps
}`;

const all = (n) => n;
const tenth = (n) => n / 10;
const each = (...pairs) => pairs.map(([expression, answer = all]) => ({ expression, answer }));

export const WORK = {
  "list builtins with a callback": each(
    ["len(map(ints, (i) => i + 1))"],
    ["len(filter(ints, (i) => i % 10 == 0))", tenth],
    ["find(ints, (i) => i < 0) ?? n"],
    ["any(ints, (i) => i < 0) ? 0 : n"],
    ["all(ints, (i) => i >= 0) ? n : 0"],
    ["count(ints, (i) => i % 10 == 0)", tenth],
    ["reduce(ints, 0, (total, i) => total + 1)"],
    ["len(group_by(ints, (i) => i % (n / 10)))", tenth],
  ),
  "sorting builtins": each(
    ["last(sort(ints)) + 1"],
    ["len(sort(words))"],
    ["last(sort_by(rows, (row) => row.id)).id + 1"],
  ),
  "other list builtins": each(
    ["sum(ints)", (n) => (n * (n - 1)) / 2],
    ["max(ints) - min(ints) + 1"],
    ["len(reverse(ints))"],
    ["len(range(n))"],
    ["len(enumerate(ints))"],
    ["len(flatten([ints, []]))"],
    ["len(zip(ints, words))"],
    ["len(unique(words))"],
    ["len(unique(rows))"],
    ["len(remove(ints, 0)) + 1"],
    ["index_of(ints, -1) ?? n"],
    ['contains(words, "none") ? 0 : n'],
    ['len(join_on(rows, rows, "id"))'],
  ),
  "lists changed step by step": each(
    ["len(reduce(ints, [], push))"],
    ["len(reduce(ints, ints, (list, i) => set(list, i, 0)))"],
    ["len(reduce(ints, [], (list, i) => list + [i]))"],
    ["len(reduce(ints, [], (list, i) => [i, ...list]))"],
    ["count(ints, (i) => set(ints, i, -1)[i] == -1)"],
    ["count(ints, (i) => len(set(set(ints, i, ints[0]), 0, ints[i])) == n)"],
    ["drained_queue(ints)", (n) => n * 1.5],
    ["drained_stack(ints)", (n) => n * 1.5],
  ),
  "map builtins": each(
    ["len(keys(table))"],
    ["len(values(table))"],
    ["count(words, (word) => has(table, word) && get(table, word) == 1)"],
    ["len(reduce(words, {}, (all, word) => set(all, word, 1)))"],
    ["len(reduce(words, {}, (all, word) => merge(all, set({}, word, 1))))"],
    ["n - len(reduce(words, table, remove))"],
  ),
  "text builtins": each(
    ["len(upper(greek))"],
    ["len(lower(emoji))"],
    ['len(trim(repeat(" ", n) + latin))'],
    ['len(split(latin, " ")) - 1', tenth],
    ['len(split(emoji, ""))'],
    ['len(split(join(words, ","), ","))'],
    ['len(replace(greek, " ", "_"))'],
    ["len(reverse(emoji))"],
    ['index_of(emoji + "!", "!")'],
    ['contains(repeat("a", n), repeat("a", n / 20) + "b" + repeat("a", n / 20)) ? 0 : n'],
    ['len(replace(repeat("a", n), repeat("a", n / 20) + "b" + repeat("a", n / 20), ""))'],
    ['len(escape(latin + "&")) - 5'],
    ["len(url_encode(latin))", (n) => n * 1.7],
    ['len(re.find_all(emoji, "\\\\s+"))', tenth],
    ['len(re.replace(greek, "\\\\s", "_"))'],
    ["len(json.parse(document))"],
    ["json.stringify(rows) == document ? n : 0"],
  ),
  "text indexed and sliced in a loop": each(
    ...["latin", "greek", "emoji"].flatMap((text) =>
      ["index", "slice", "drop"].map((way) => [`spaces_by_${way}(${text})`, tenth]),
    ),
    ['grown_to(n, "a")'],
    ['grown_to(n, "🙂")'],
    ["both_grown_to(n)"],
    ["grown_by_its_end(n)"],
    ['same_places(greek + "a", greek + "b")'],
  ),
};
