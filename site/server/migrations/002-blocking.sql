-- A blocked account can sign in, but cannot post or edit.
alter table accounts add column blocked boolean not null default false;

create index posts_by_author on posts (author);
