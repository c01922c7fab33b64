# shellcheck shell=bash
# SQLite sorts and updates a table in memory whose size stays the same.
# Leaks: none
# shellcheck source=tests/corpus/servers.sh
source "$(dirname "$0")/../servers.sh"

run_sqlite "CREATE TABLE items(id INTEGER PRIMARY KEY, price, body);
        INSERT INTO items SELECT value, value * 7919 % 1000, printf('%.600c', 'i')
        FROM generate_series(1, 40000);" \
    "SELECT body FROM items WHERE id > TICK % 300 * 100 AND id < TICK % 300 * 100 + 500
        ORDER BY price;
    UPDATE items SET price = (price + 1) % 1000 WHERE id = TICK;"
