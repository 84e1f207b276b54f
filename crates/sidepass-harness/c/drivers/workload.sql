-- Indexes, joins, sorting, windows, triggers and text functions.
CREATE TABLE item(id INTEGER PRIMARY KEY, name TEXT, kind INTEGER, price REAL, data BLOB);
CREATE TABLE log(id INTEGER, old REAL);
CREATE TRIGGER keep AFTER UPDATE ON item BEGIN INSERT INTO log VALUES (old.id, old.price); END;
WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
INSERT INTO item
SELECT i, printf('%.*c%x', i % 40 + 1, 'a', i * 2654435761 % 65521), i % 17, i % 1000 / 8.0, zeroblob(i % 50) FROM n;
CREATE INDEX by_name ON item(name);
UPDATE item SET price = price * 2 WHERE name GLOB 'aaaa*f';
DELETE FROM item WHERE id % 7 = 3;
SELECT kind, count(*), sum(price), min(name), max(length(data)) FROM item GROUP BY kind ORDER BY 3 DESC, 1;
SELECT count(*), sum(old) FROM log JOIN item USING (id) WHERE name LIKE '%A1%';
SELECT id, rank() OVER (PARTITION BY kind ORDER BY name) FROM item WHERE id < 60 ORDER BY id;
SELECT json_extract('{"a":[1,2,{"b":"c"}]}', '$.a[2].b'), date('2000-02-28', '+2 days'), hex(replace('abcabc', 'bc', 'x'));
VACUUM;
PRAGMA integrity_check;
