create table product as select x as id, cast(100 + x * 37 as int) as cents from system_range(0, 999);
alter table product alter column id set not null;
alter table product add primary key (id);

create table till (id bigint primary key, cents bigint not null);
insert into till select x, 0 from system_range(0, 999);
