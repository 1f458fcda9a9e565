-- Each write rewrites the blocks of its terms. One that is moved out of its row costs several rows and index entries.
ALTER TABLE postings SET (toast_tuple_target = 4080);
