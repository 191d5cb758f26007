-- +goose Up

-- What a display link shows. The default is what every link showed before there was a choice.
ALTER TABLE tokens ADD COLUMN figures text[] NOT NULL
    DEFAULT '{waiting,longest-wait,staff,on-a-call,answered,service-level,hung-up}';
