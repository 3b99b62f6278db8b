export const SCHEMA = `create table parts (id integer primary key, name text, stock integer, grams double precision);
  insert into parts with recursive up(n) as (select 1 union all select n + 1 from up where n < 1000)
  select n, 'part ' || n, n * 3, n + 0.5 from up;
  create table notes (text text not null);
  analyze`;

export const partOf = (id) => ({ id, name: `part ${id}`, stock: id * 3, grams: id + 0.5 });

export const SQL = {
  one: "select id, name, stock, grams from parts where id = ?",
  many: "select id, name, stock, grams from parts order by id",
  add: "insert into notes values (?)",
  /** Visits a million rows for each unit of its value. */
  slow: "select count(*) as n from parts a, parts b, parts c where a.id <= ? and a.stock + b.stock > c.stock",
};
