"""Before a study is published: erasing those who withdraw, and writing its archive."""
