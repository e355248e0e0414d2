-- The same reason with the pages' controls in place of flags, if that differs.
ALTER TABLE firings ADD COLUMN page_reason TEXT;
