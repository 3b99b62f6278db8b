-- Times are milliseconds since 1970.
create table accounts (
  name text primary key,
  password_hash text not null,
  created bigint not null
);

create table posts (
  id integer primary key autoincrement,
  page text not null,
  author text not null references accounts (name),
  body text not null,
  created bigint not null,
  edited bigint
);

create index posts_by_page on posts (page, id);
