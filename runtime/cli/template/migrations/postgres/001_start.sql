create table users (
  name text primary key,
  password_hash text not null
);

create table tasks (
  id bigint generated always as identity primary key,
  owner text not null references users (name),
  title text not null,
  done boolean not null default false
);

create index tasks_by_owner on tasks (owner);
