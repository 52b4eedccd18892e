CREATE TABLE public.account (
    id text NOT NULL COLLATE pg_catalog."C",
    name text COLLATE pg_catalog."C",
    name_key text COLLATE pg_catalog."C",
    password text COLLATE pg_catalog."C"
);
CREATE TABLE public.dormouse_meta (
    key text NOT NULL COLLATE pg_catalog."C",
    value text COLLATE pg_catalog."C"
);
CREATE TABLE public.entity_alarm (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_bank (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_chest (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_dummy (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_flax (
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
CREATE TABLE public.entity_oak (
    id text NOT NULL COLLATE pg_catalog."C",
    zone text COLLATE pg_catalog."C",
    x bigint,
    y bigint,
    _inner json
);
CREATE TABLE public.entity_purse (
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
    _inner json,
    count bigint,
    lines json,
    lit boolean,
    mood text COLLATE pg_catalog."C",
    next text COLLATE pg_catalog."C",
    scores json,
    text text COLLATE pg_catalog."C",
    weight double precision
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
    serial bigint
);
INSERT INTO public.account VALUES ('1-4', 'Åsa', 'åsa', '$argon2id$v=19$m=19456,t=2,p=1$/uG4N61BuFNyIGsG5MCgEg$qGW/3zXYcKuaIAKn0O1CdNsXybyD36NZYFNmsFTHHIM');
INSERT INTO public.account VALUES ('1-6', 'guest', 'guest', NULL);
INSERT INTO public.dormouse_meta VALUES ('boot', '1');
INSERT INTO public.dormouse_meta VALUES ('format', '1');
INSERT INTO public.dormouse_meta VALUES ('revision', '0');
INSERT INTO public.dormouse_meta VALUES ('schema', '{"templates":{"alarm":{"name":"entity_alarm","columns":{}},"bank":{"name":"entity_bank","columns":{}},"chest":{"name":"entity_chest","columns":{}},"dummy":{"name":"entity_dummy","columns":{}},"flax":{"name":"entity_flax","columns":{}},"ground_item":{"name":"entity_ground_item","columns":{}},"hero":{"name":"entity_hero","columns":{}},"oak":{"name":"entity_oak","columns":{}},"purse":{"name":"entity_purse","columns":{}},"sign":{"name":"entity_sign","columns":{"count":{"name":"count","type":"int","min":null,"max":null,"was":null,"status":"saved"},"lines":{"name":"lines","type":"list","min":null,"max":null,"was":null,"status":"saved"},"lit":{"name":"lit","type":"bool","min":null,"max":null,"was":null,"status":"saved"},"mood":{"name":"mood","type":"enum","values":["calm","angry"],"min":null,"max":null,"was":null,"status":"saved"},"next":{"name":"next","type":"ref","of":"sign","min":null,"max":null,"was":null,"status":"saved"},"scores":{"name":"scores","type":"map","min":null,"max":null,"was":null,"status":"saved"},"text":{"name":"text","type":"string","min":null,"max":null,"was":null,"status":"saved"},"weight":{"name":"weight","type":"float","min":null,"max":null,"was":null,"status":"saved"}}}},"players":["hero"],"items":["axe","coin","log"],"zones":["hills"]}');
INSERT INTO public.entity_alarm VALUES ('1-14', 'hills', 6, 5, '{"behaviors":[{"name":"alarm","state":{"timers":[{"args":{"who":{"$entity":["1-4","hero"]}},"at":4798182133234,"name":"ring"}]}}]}');
INSERT INTO public.entity_bank VALUES ('1-13', 'hills', 6, 5, '{}');
INSERT INTO public.entity_chest VALUES ('1-12', 'hills', 6, 5, '{}');
INSERT INTO public.entity_dummy VALUES ('1-10', 'hills', 6, 5, '{"behaviors":[{"name":"health","state":{"current":0,"respawn_at":4798182132947,"since":1798182132947}}]}');
INSERT INTO public.entity_dummy VALUES ('1-15', 'hills', 5, 6, '{"behaviors":[{"name":"health","settings":{"max":9},"state":{"current":5,"since":1798182133018}}]}');
INSERT INTO public.entity_flax VALUES ('1-16', 'hills', 1, 1, '{"removed":["plant"]}');
INSERT INTO public.entity_flax VALUES ('1-9', 'hills', 6, 5, '{"behaviors":[{"name":"plant","state":{"state":{"growing":0},"until":4798182132778}}]}');
INSERT INTO public.entity_hero VALUES ('1-4', 'hills', 4, 4, '{"facing":"northwest","home":{"x":5,"y":5},"behaviors":[{"name":"player","settings":{"name":"Åsa"}},{"name":"skills","state":{"woodcutting":10}}]}');
INSERT INTO public.entity_hero VALUES ('1-6', 'hills', 5, 5, '{"behaviors":[{"name":"player","settings":{"name":"guest"}}]}');
INSERT INTO public.entity_oak VALUES ('1-8', 'hills', 6, 5, '{"behaviors":[{"name":"health","state":{"current":0,"since":1798182132877}},{"name":"resource","state":{"state":"depleted","until":4798182132877}}]}');
INSERT INTO public.entity_purse VALUES ('1-11', 'hills', 6, 5, '{"behaviors":[{"name":"pickup","state":{"made":{"coin":7},"since":1798182132798}}]}');
INSERT INTO public.entity_sign VALUES ('1-1', 'hills', 2, 5, '{}', 9007199254740993, '[1,"two",[3]]', true, 'angry', '1-2', '{"a":{"b":null}}', 'Åsa''s "inn"; --', 0.1);
INSERT INTO public.entity_sign VALUES ('1-2', 'hills', 7, 3, '{"behaviors":[{"name":"solid","added":true,"settings":{"on":false}}]}', 0, '[]', false, 'calm', NULL, '{}', '', 0);
INSERT INTO public.item VALUES ('1-11', 'bag', 'coin', 7);
INSERT INTO public.item VALUES ('1-12', 'bag', 'coin', 5);
INSERT INTO public.item VALUES ('1-13', '1-6', 'coin', 30);
INSERT INTO public.item VALUES ('1-4', 'bag', 'coin', 95);
INSERT INTO public.item VALUES ('1-4', 'bag', 'log', 1);
INSERT INTO public.item VALUES ('1-4', 'equipped', 'axe', 1);
INSERT INTO public.item VALUES ('1-6', 'bag', 'coin', 70);
INSERT INTO public.item VALUES ('1-6', 'equipped', 'axe', 1);
INSERT INTO public.map_object VALUES ('hills', 1, '1-1', '{"object":1,"name":"","template":"sign","tile":{"x":3,"y":5},"set":{},"links":{}}');
INSERT INTO public.map_object VALUES ('hills', 2, '1-2', '{"object":2,"name":"","template":"sign","tile":{"x":7,"y":3},"set":{},"links":{}}');
INSERT INTO public.map_object VALUES ('hills', 3, '1-3', '{"object":3,"name":"","template":"sign","tile":{"x":11,"y":5},"set":{},"links":{}}');
INSERT INTO public.migration VALUES ('0001_count');
INSERT INTO public.token VALUES ('86E9upHnzADIT7n_RmbhIWMeyMTSQA4pEQQc9jZXoJI', '1-6', 1);
INSERT INTO public.token VALUES ('ai_sOqmbj2Ah_-JTiqgvOqhYEKYqbf5bAGQceKGJWQs', '1-4', 1);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT account_name_key_key UNIQUE (name_key);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT account_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.dormouse_meta
    ADD CONSTRAINT dormouse_meta_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.entity_alarm
    ADD CONSTRAINT entity_alarm_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_alarm
    ADD CONSTRAINT entity_alarm_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_bank
    ADD CONSTRAINT entity_bank_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_bank
    ADD CONSTRAINT entity_bank_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_chest
    ADD CONSTRAINT entity_chest_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_chest
    ADD CONSTRAINT entity_chest_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_dummy
    ADD CONSTRAINT entity_dummy_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_dummy
    ADD CONSTRAINT entity_dummy_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_flax
    ADD CONSTRAINT entity_flax_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_flax
    ADD CONSTRAINT entity_flax_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_ground_item
    ADD CONSTRAINT entity_ground_item_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_ground_item
    ADD CONSTRAINT entity_ground_item_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_hero
    ADD CONSTRAINT entity_hero_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_hero
    ADD CONSTRAINT entity_hero_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_oak
    ADD CONSTRAINT entity_oak_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_oak
    ADD CONSTRAINT entity_oak_zone_id_key UNIQUE (zone, id);
ALTER TABLE ONLY public.entity_purse
    ADD CONSTRAINT entity_purse_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.entity_purse
    ADD CONSTRAINT entity_purse_zone_id_key UNIQUE (zone, id);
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
