-- +goose Up

-- Who wants the summary by e-mail, and when.
CREATE TABLE digests (
    user_id integer NOT NULL REFERENCES users ON DELETE CASCADE,
    period  text NOT NULL CHECK (period IN ('week', 'month')),
    day     integer NOT NULL CHECK (day BETWEEN 1 AND 28), -- of the following period; a week's first is Monday
    hour    integer NOT NULL CHECK (hour BETWEEN 0 AND 23),
    since   timestamptz NOT NULL, -- what was due earlier is not sent
    PRIMARY KEY (user_id, period)
);

-- What became of each. Whoever writes 'sending' here is the only one to send it.
CREATE TABLE digest_sends (
    user_id      integer NOT NULL REFERENCES users ON DELETE CASCADE,
    period       text NOT NULL,
    first_day    date NOT NULL,
    asked_minute bigint NOT NULL, -- since 1970, of one that was asked for by hand; 0 for a scheduled one
    state        text NOT NULL CHECK (state IN ('sending', 'sent', 'retrying', 'failed', 'unconfirmed')),
    attempts     integer NOT NULL,
    tried_at     timestamptz NOT NULL,
    error        text NOT NULL DEFAULT '',
    PRIMARY KEY (user_id, period, first_day, asked_minute)
);
