create table entries (
  id integer primary key,
  name text not null,
  message text not null,
  day text not null
);

insert into entries (name, message, day)
values ('Noor', 'The plum cake is worth the climb.', '2026-09-12');
