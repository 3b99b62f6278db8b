create table people (
    id integer generated always as identity primary key,
    name text not null unique,
    password_hash text not null,
    role text not null default 'customer' check (role in ('customer', 'agent', 'admin'))
);

create table tickets (
    id integer generated always as identity primary key,
    subject text not null,
    urgent boolean not null,
    status text not null default 'open',
    customer integer not null references people,
    agent integer references people
);

create table messages (
    id integer generated always as identity primary key,
    ticket integer not null references tickets,
    author integer not null references people,
    text text not null,
    file_name text,
    file_path text
);
