-- When an erasure last took a role. A caller from the identity provider gets it back only by a later sign-in.
ALTER TABLE tokens ADD role_lost_at timestamptz;
