-- Release 0.1 took the mean over 256 tokens for every local model, whatever its files declare. The spaces that exist now
-- go on being embedded that way, so that new vectors match the stored ones.
ALTER TABLE spaces ADD always_mean boolean NOT NULL DEFAULT true;
ALTER TABLE spaces ALTER always_mean SET DEFAULT false;
