create table firms (
    id integer generated always as identity primary key,
    name text not null,
    zone text not null,
    logo bytea
);

create table people (
    id integer generated always as identity primary key,
    firm integer not null references firms,
    email text not null unique,
    password_hash text,
    -- The person's id at the OpenID provider, once they have signed in there.
    subject text unique
);

-- A link that was mailed to prove an address: an invitation, or a password reset.
create table links (
    token_hash text primary key,
    firm integer not null references firms,
    email text not null,
    expires bigint not null
);

create table invoices (
    id integer generated always as identity primary key,
    firm integer not null references firms,
    customer text not null,
    email text not null,
    amount decimal(12, 2) not null,
    paid decimal(12, 2) not null default 0,
    due date not null,
    sent boolean not null default false
);

create index invoices_of_firm on invoices (firm, due);
