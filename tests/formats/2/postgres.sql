CREATE TABLE public.account (
    id text NOT NULL COLLATE pg_catalog."C",
    name text COLLATE pg_catalog."C",
    name_key text COLLATE pg_catalog."C",
    password text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_copy (
    name text NOT NULL COLLATE pg_catalog."C",
    open bigint
);
CREATE TABLE public.dormouse_deleted (
    id text NOT NULL COLLATE pg_catalog."C",
    at bigint,
    record text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_ended_token (
    ended bigint NOT NULL,
    hash text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_flow (
    step bigint NOT NULL,
    at bigint NOT NULL,
    item text NOT NULL COLLATE pg_catalog."C",
    cause text NOT NULL COLLATE pg_catalog."C",
    boot bigint NOT NULL,
    made double precision,
    destroyed double precision
);
CREATE TABLE public.dormouse_history (
    serial bigint NOT NULL,
    block bigint,
    at bigint,
    giver text COLLATE pg_catalog."C",
    taker text COLLATE pg_catalog."C",
    item text COLLATE pg_catalog."C",
    count bigint,
    id text COLLATE pg_catalog."C",
    cause text COLLATE pg_catalog."C"
);
CREATE SEQUENCE public.dormouse_history_serial
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dormouse_history_serial OWNED BY public.dormouse_history.serial;
CREATE TABLE public.dormouse_history_written (
    boot bigint NOT NULL,
    number bigint
);
CREATE TABLE public.dormouse_identity (
    issuer text NOT NULL COLLATE pg_catalog."C",
    subject text NOT NULL COLLATE pg_catalog."C",
    account text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_likeness (
    looks text NOT NULL COLLATE pg_catalog."C",
    twin bigint NOT NULL,
    account text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_meta (
    key text NOT NULL COLLATE pg_catalog."C",
    value text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_notification (
    id bigint NOT NULL,
    hook text COLLATE pg_catalog."C",
    body text COLLATE pg_catalog."C",
    made bigint,
    due bigint,
    tries bigint
);
CREATE TABLE public.dormouse_occupancy (
    zone text NOT NULL COLLATE pg_catalog."C",
    template text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_opening (
    owner text NOT NULL COLLATE pg_catalog."C",
    item text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    count bigint,
    at bigint
);
CREATE TABLE public.dormouse_parcel (
    recipient text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    giver text COLLATE pg_catalog."C",
    posted_at bigint,
    letter text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_sanction (
    account text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL COLLATE pg_catalog."C",
    source text NOT NULL COLLATE pg_catalog."C",
    reason text COLLATE pg_catalog."C",
    member text COLLATE pg_catalog."C",
    at bigint,
    until bigint
);
CREATE TABLE public.dormouse_staff (
    name_key text NOT NULL COLLATE pg_catalog."C",
    name text COLLATE pg_catalog."C",
    role text COLLATE pg_catalog."C",
    added bigint,
    hash text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_staff_log (
    key text NOT NULL COLLATE pg_catalog."C",
    at bigint,
    member text COLLATE pg_catalog."C",
    action text COLLATE pg_catalog."C",
    target text COLLATE pg_catalog."C",
    subject text COLLATE pg_catalog."C",
    detail text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_table_row (
    owner text NOT NULL COLLATE pg_catalog."C",
    name text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    fields json
);
CREATE TABLE public.dormouse_tile (
    zone text NOT NULL COLLATE pg_catalog."C",
    layer text NOT NULL COLLATE pg_catalog."C",
    x bigint NOT NULL,
    y bigint NOT NULL,
    gid bigint,
    tileset text COLLATE pg_catalog."C",
    tile bigint
);
CREATE TABLE public.dormouse_unique_item (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text COLLATE pg_catalog."C",
    place text COLLATE pg_catalog."C",
    item text COLLATE pg_catalog."C",
    data json
);
CREATE TABLE public.entity_bank (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_crate (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_ground_item (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_hero (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_scores (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_sign (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.item (
    owner text NOT NULL COLLATE pg_catalog."C",
    place text NOT NULL COLLATE pg_catalog."C",
    item text NOT NULL COLLATE pg_catalog."C",
    count bigint
);
CREATE TABLE public.map_object (
    zone text NOT NULL COLLATE pg_catalog."C",
    object bigint NOT NULL,
    entity text COLLATE pg_catalog."C",
    placement json
);
CREATE TABLE public.migration (
    name text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.token (
    hash text NOT NULL COLLATE pg_catalog."C",
    account text COLLATE pg_catalog."C",
    serial bigint,
    issued bigint
);
INSERT INTO public.account VALUES ('1-2', 'Åsa', 'åsa', '$argon2id$v=19$m=19456,t=2,p=1$fgM3g/32yDfV/orlFzD5TQ$4EWoyLaQX14VC5FKi+5nCc3qwkVFsTvvy4aPpWlmIQc');
INSERT INTO public.account VALUES ('1-3', 'guest', 'guest', NULL);
INSERT INTO public.account VALUES ('1-26', 'cheat', 'cheat', NULL);
INSERT INTO public.dormouse_copy VALUES ('farm:a', 1);
INSERT INTO public.dormouse_flow VALUES (60000, 1798607640000, 'coin', 'hero.inventories', 1, 200, 0);
INSERT INTO public.dormouse_flow VALUES (3600000, 1798606800000, 'coin', 'hero.inventories', 1, 200, 0);
INSERT INTO public.dormouse_flow VALUES (60000, 1798607640000, 'sword', 'scripts/hero.py:2', 1, 4, 0);
INSERT INTO public.dormouse_flow VALUES (3600000, 1798606800000, 'sword', 'scripts/hero.py:2', 1, 4, 0);
INSERT INTO public.dormouse_history VALUES (1, 0, 1798607679283, NULL, '1-2', 'coin', 100, NULL, 'hero.inventories');
INSERT INTO public.dormouse_history VALUES (2, 0, 1798607679298, NULL, '1-3', 'coin', 100, NULL, 'hero.inventories');
INSERT INTO public.dormouse_history VALUES (3, 0, 1798607679300, NULL, '1-3', 'sword', 1, '1-8', 'scripts/hero.py:2');
INSERT INTO public.dormouse_history VALUES (4, 0, 1798607679331, NULL, '1-3', 'sword', 1, '1-10', 'scripts/hero.py:2');
INSERT INTO public.dormouse_history VALUES (5, 0, 1798607679342, NULL, '1-3', 'sword', 1, '1-12', 'scripts/hero.py:2');
INSERT INTO public.dormouse_history VALUES (6, 0, 1798607679374, '1-3', '1-1', 'sword', 1, '1-10', 'bank.inventories');
INSERT INTO public.dormouse_history VALUES (7, 0, 1798607679385, '1-2', '1-14', 'coin', 7, NULL, 'scripts/hero.py:7');
INSERT INTO public.dormouse_history VALUES (8, 0, 1798607679397, '1-14', '0-713557496559', 'coin', 7, NULL, 'admin');
INSERT INTO public.dormouse_history VALUES (9, 0, 1798607679938, NULL, '1-2', 'sword', 1, '1-19', 'scripts/hero.py:2');
INSERT INTO public.dormouse_history VALUES (10, 0, 1798607679953, '1-2', '1-17', 'coin', 5, NULL, 'crate.inventories');
INSERT INTO public.dormouse_history VALUES (11, 0, 1798607679966, '1-3', '1-21', 'sword', 1, '1-12', 'scripts/hero.py:7');
INSERT INTO public.dormouse_history_written VALUES (1, 11);
INSERT INTO public.dormouse_likeness VALUES ('åsa', 0, '1-2');
INSERT INTO public.dormouse_likeness VALUES ('guest', 0, '1-3');
INSERT INTO public.dormouse_likeness VALUES ('cheat', 0, '1-26');
INSERT INTO public.dormouse_meta VALUES ('history', 'true');
INSERT INTO public.dormouse_meta VALUES ('format', '2');
INSERT INTO public.dormouse_meta VALUES ('schema', '{"templates":{"bank":{"name":"entity_bank","columns":{}},"crate":{"name":"entity_crate","columns":{}},"ground_item":{"name":"entity_ground_item","columns":{}},"hero":{"name":"entity_hero","columns":{}},"scores":{"name":"entity_scores","columns":{}},"sign":{"name":"entity_sign","columns":{}}},"players":["hero"],"items":["coin","sword"],"zones":["@scores","farm","hills"],"grounds":{"@scores":{"origin":{"x":0,"y":0},"size":[1,1],"has_copies":false,"objects":14811510518894968151,"entrances":{}},"farm":{"origin":{"x":0,"y":0},"size":[8,8],"has_copies":true,"objects":6895313544395875408,"entrances":{}},"hills":{"origin":{"x":0,"y":0},"size":[8,8],"has_copies":false,"objects":14911349689842202285,"entrances":{"`start` in world.toml":{"x":5,"y":5}}}},"item_properties":{"sword":{"bonus":{"type":"int","default":0,"min":null,"max":null,"const":false,"sync":"public","authority":"server","every_ms":0,"priority":"normal","save":true,"was":null}}},"entity_tables":{"scores":["best"]},"minted":0}');
INSERT INTO public.dormouse_meta VALUES ('boot', '1');
INSERT INTO public.dormouse_meta VALUES ('revision', '0');
INSERT INTO public.dormouse_occupancy VALUES ('@scores', 'scores');
INSERT INTO public.dormouse_occupancy VALUES ('hills', 'bank');
INSERT INTO public.dormouse_occupancy VALUES ('hills', 'hero');
INSERT INTO public.dormouse_occupancy VALUES ('farm:a', 'hero');
INSERT INTO public.dormouse_occupancy VALUES ('farm:a', 'crate');
INSERT INTO public.dormouse_occupancy VALUES ('hills', 'sign');
INSERT INTO public.dormouse_parcel VALUES ('1-17', '1-21', '1-3', 1798607679966, '{"sender":"1-3","name":"score","args":{"name":"guest"}}');
INSERT INTO public.dormouse_sanction VALUES ('1-26', 'ban', 'staff', 'Sold gold', 'admin', 1798607680035, NULL);
INSERT INTO public.dormouse_sanction VALUES ('1-3', 'mute', 'staff', 'Rude', 'admin', 1798607680048, 4798607680048);
INSERT INTO public.dormouse_staff VALUES ('mo', 'Mo', 'moderator', 1798607680066, 'XuDgRXVIRaqTIW-8bNTEjN_g4yHySxx59oK9DhF08Vg');
INSERT INTO public.dormouse_staff_log VALUES ('001798607679433000000010000000000018', 1798607679433, 'admin', 'patch', '1-2', '1-2', 'zone = "farm:a", x = 5, y = 5');
INSERT INTO public.dormouse_staff_log VALUES ('001798607679999000000010000000000025', 1798607679999, 'admin', 'spawn', '1-24', '1-24', 'sign in hills at 2, 2 with {"text":"kept \"text\""}');
INSERT INTO public.dormouse_staff_log VALUES ('001798607680041000000010000000000027', 1798607680041, 'admin', 'ban', NULL, '1-26', 'Sold gold');
INSERT INTO public.dormouse_staff_log VALUES ('001798607680052000000010000000000028', 1798607680052, 'admin', 'mute', NULL, '1-3', 'Rude (34723 days)');
INSERT INTO public.dormouse_staff_log VALUES ('001798607680068000000010000000000029', 1798607680068, 'admin', 'add_staff', 'Mo', NULL, 'moderator');
INSERT INTO public.dormouse_table_row VALUES ('0-713557496559', 'best', 'Åsa', '{"notes":[1.5,null,{"by":"1-2"}],"points":7}');
INSERT INTO public.dormouse_tile VALUES ('hills', 'collision', 1, 2, 1, 'walls', 0);
INSERT INTO public.dormouse_tile VALUES ('hills', 'collision', 1, 3, 1, 'walls', 0);
INSERT INTO public.dormouse_tile VALUES ('hills', 'collision', 1, 4, 1, 'walls', 0);
INSERT INTO public.dormouse_tile VALUES ('farm:a', 'collision', 1, 6, 1, 'walls', 0);
INSERT INTO public.dormouse_unique_item VALUES ('1-8', '1-3', 'equipped', 'sword', '{"bonus":2}');
INSERT INTO public.dormouse_unique_item VALUES ('1-10', '1-1', '1-3', 'sword', '{"bonus":3}');
INSERT INTO public.dormouse_unique_item VALUES ('1-19', '1-2', 'bag', 'sword', '{"bonus":6}');
INSERT INTO public.dormouse_unique_item VALUES ('1-12', '1-21', 'bag', 'sword', '{"bonus":4}');
INSERT INTO public.entity_bank VALUES ('1-1', 'hills', 6, 5, '{}');
INSERT INTO public.entity_crate VALUES ('1-17', 'farm:a', 6, 5, '{}');
INSERT INTO public.entity_hero VALUES ('1-2', 'farm:a', 5, 5, '{"behaviors":[{"name":"player","settings":{"name":"Åsa"}},{"name":"health","state":{"current":10,"since":1798607679947}}],"effects":[{"name":"blessed","until":4798607679947,"stacks":1,"by":"1-2"}]}');
INSERT INTO public.entity_hero VALUES ('1-3', 'hills', 5, 5, '{"behaviors":[{"name":"player","settings":{"name":"guest"}},{"name":"health","state":{"current":10,"since":1798607679360}}],"mute":{"kind":"mute","reason":"Rude","by":"admin","at":1798607680048,"until":4798607680048},"effects":[{"name":"blessed","until":4798607679350,"stacks":2,"by":"1-3"}]}');
INSERT INTO public.entity_scores VALUES ('0-713557496559', '@scores', 0, 0, '{"behaviors":[{"name":"scores","state":{"timers":[{"at":1798909200000,"name":"reset","schedule":{"pattern":"0 18 * * SAT","zone":"Europe/Oslo"}}]}}]}');
INSERT INTO public.entity_sign VALUES ('1-24', 'hills', 2, 2, '{"kept":{"text":"kept \"text\""}}');
INSERT INTO public.item VALUES ('1-3', 'bag', 'coin', 100);
INSERT INTO public.item VALUES ('0-713557496559', 'bag', 'coin', 7);
INSERT INTO public.item VALUES ('1-2', 'bag', 'coin', 88);
INSERT INTO public.item VALUES ('1-17', 'bag', 'coin', 5);
INSERT INTO public.map_object VALUES ('@scores', 1, '0-713557496559', '{"object":1,"name":"","template":"scores","tile":{"x":0,"y":0},"set":{},"links":{}}');
INSERT INTO public.map_object VALUES ('hills', 1, '1-1', '{"object":1,"name":"","template":"bank","tile":{"x":6,"y":5},"set":{},"links":{}}');
INSERT INTO public.map_object VALUES ('farm:a', 1, '1-17', '{"object":1,"name":"","template":"crate","tile":{"x":6,"y":5},"set":{},"links":{}}');
INSERT INTO public.token VALUES ('48_xIiAsurmjKUuPo5NFZlBOYOJuHb1aajOuIXZp7UY', '1-2', 1, 1798607679245);
INSERT INTO public.token VALUES ('uBNFGxkgpYHs3NOas8_o5JcewmySTyILJZkNz_nqw70', '1-3', 1, 1798607679261);
INSERT INTO public.token VALUES ('NGwAqILWh6kqe8EwIdOafoIWvBNLpYVa0RReXwHWxp0', '1-26', 1, 1798607680010);
SELECT pg_catalog.setval('public.dormouse_history_serial', 11, true);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT account_name_key_key UNIQUE (name_key);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT account_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dormouse_copy
    ADD CONSTRAINT dormouse_copy_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.dormouse_deleted
    ADD CONSTRAINT dormouse_deleted_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dormouse_ended_token
    ADD CONSTRAINT dormouse_ended_token_pkey PRIMARY KEY (ended, hash);
ALTER TABLE ONLY public.dormouse_flow
    ADD CONSTRAINT dormouse_flow_pkey PRIMARY KEY (step, at, item, cause, boot);
ALTER TABLE ONLY public.dormouse_history
    ADD CONSTRAINT dormouse_history_pkey PRIMARY KEY (serial);
ALTER TABLE ONLY public.dormouse_history_written
    ADD CONSTRAINT dormouse_history_written_pkey PRIMARY KEY (boot);
ALTER TABLE ONLY public.dormouse_identity
    ADD CONSTRAINT dormouse_identity_pkey PRIMARY KEY (issuer, subject);
ALTER TABLE ONLY public.dormouse_likeness
    ADD CONSTRAINT dormouse_likeness_pkey PRIMARY KEY (looks, twin);
ALTER TABLE ONLY public.dormouse_meta
    ADD CONSTRAINT dormouse_meta_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.dormouse_notification
    ADD CONSTRAINT dormouse_notification_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dormouse_occupancy
    ADD CONSTRAINT dormouse_occupancy_pkey PRIMARY KEY (zone, template);
ALTER TABLE ONLY public.dormouse_opening
    ADD CONSTRAINT dormouse_opening_pkey PRIMARY KEY (owner, item, id);
ALTER TABLE ONLY public.dormouse_parcel
    ADD CONSTRAINT dormouse_parcel_pkey PRIMARY KEY (recipient, id);
ALTER TABLE ONLY public.dormouse_sanction
    ADD CONSTRAINT dormouse_sanction_pkey PRIMARY KEY (account, kind, source);
ALTER TABLE ONLY public.dormouse_staff
    ADD CONSTRAINT dormouse_staff_hash_key UNIQUE (hash);
ALTER TABLE ONLY public.dormouse_staff_log
    ADD CONSTRAINT dormouse_staff_log_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.dormouse_staff
    ADD CONSTRAINT dormouse_staff_pkey PRIMARY KEY (name_key);
ALTER TABLE ONLY public.dormouse_table_row
    ADD CONSTRAINT dormouse_table_row_pkey PRIMARY KEY (owner, name, key);
ALTER TABLE ONLY public.dormouse_tile
    ADD CONSTRAINT dormouse_tile_pkey PRIMARY KEY (zone, layer, x, y);
ALTER TABLE ONLY public.dormouse_unique_item
    ADD CONSTRAINT dormouse_unique_item_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_bank
    ADD CONSTRAINT entity_bank_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_bank
    ADD CONSTRAINT entity_bank_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_crate
    ADD CONSTRAINT entity_crate_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_crate
    ADD CONSTRAINT entity_crate_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_ground_item
    ADD CONSTRAINT entity_ground_item_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_ground_item
    ADD CONSTRAINT entity_ground_item_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_hero
    ADD CONSTRAINT entity_hero_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_hero
    ADD CONSTRAINT entity_hero_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_scores
    ADD CONSTRAINT entity_scores_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_scores
    ADD CONSTRAINT entity_scores_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_sign
    ADD CONSTRAINT entity_sign_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_sign
    ADD CONSTRAINT entity_sign_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.item
    ADD CONSTRAINT item_pkey PRIMARY KEY (owner, place, item);
ALTER TABLE ONLY public.map_object
    ADD CONSTRAINT map_object_pkey PRIMARY KEY (zone, object);
ALTER TABLE ONLY public.migration
    ADD CONSTRAINT migration_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.token
    ADD CONSTRAINT token_account_serial_key UNIQUE (account, serial);
ALTER TABLE ONLY public.token
    ADD CONSTRAINT token_pkey PRIMARY KEY (hash);
CREATE INDEX dormouse_copy_by_open ON public.dormouse_copy USING btree (open, name);
CREATE INDEX dormouse_deposits ON public.item USING btree (place) WHERE (place < 'a'::text);
CREATE INDEX dormouse_history_by_giver ON public.dormouse_history USING btree (block, giver, serial) WHERE (giver IS NOT NULL);
CREATE INDEX dormouse_history_by_id ON public.dormouse_history USING btree (block, id, serial) WHERE (id IS NOT NULL);
CREATE INDEX dormouse_history_by_taker ON public.dormouse_history USING btree (block, taker, serial) WHERE (taker IS NOT NULL);
CREATE INDEX dormouse_identity_by_account ON public.dormouse_identity USING btree (account);
CREATE INDEX dormouse_likeness_by_account ON public.dormouse_likeness USING btree (account);
CREATE INDEX dormouse_notification_by_hook ON public.dormouse_notification USING btree (hook, due, id);
CREATE INDEX dormouse_staff_log_by_member ON public.dormouse_staff_log USING btree (member, key);
CREATE INDEX dormouse_staff_log_by_subject ON public.dormouse_staff_log USING btree (subject, key);
CREATE INDEX dormouse_unique_deposits ON public.dormouse_unique_item USING btree (place) WHERE (place < 'a'::text);
CREATE INDEX dormouse_unique_item_by_owner ON public.dormouse_unique_item USING btree (owner);
