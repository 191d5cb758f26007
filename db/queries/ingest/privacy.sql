-- The lock of RevisionRaise, for a change that running instances need not hear of.
-- name: WorkersPause :exec
SELECT pg_advisory_xact_lock(7301, 1);

-- name: ErasureList :many
SELECT * FROM erasures ORDER BY erased_at, id;

-- With the alias of one that did not finish, it takes that up again.
-- name: ErasureBegin :exec
INSERT INTO erasures (alias, digests, sealed_key, erased_at, erased_by, due) VALUES (@alias, @digests, @sealed_key, @erased_at, @erased_by, false)
ON CONFLICT (alias) DO UPDATE SET erased_at = excluded.erased_at, erased_by = excluded.erased_by;

-- name: ErasuresOffCalls :exec
UPDATE erasures SET restored = 'events' WHERE restored = 'calls' AND alias = ANY (@aliases::text[]);

-- name: ErasedIDCount :one
SELECT count(*) FROM erased_ids;

-- name: ErasedIDList :many
SELECT * FROM erased_ids;

-- name: ErasedIDsUnsearched :many
SELECT id FROM erased_ids WHERE NOT searched;

-- name: ErasedIDAdd :exec
INSERT INTO erased_ids (provider, id, alias, searched) VALUES (@provider, @id, @alias, @searched) ON CONFLICT DO NOTHING;

-- name: ErasedIDsSearched :exec
UPDATE erased_ids SET searched = true WHERE NOT searched AND id = ANY (@ids::text[]);

-- name: ErasureCountEvent :exec
UPDATE erasures SET events = events + 1 WHERE alias = @alias AND NOT finished;

-- One that had finished before keeps the counts that it gave then.
-- name: ErasureFinish :one
UPDATE erasures e
SET finished = true, due = @still_due, restored = '',
    notes = CASE WHEN e.finished THEN e.notes ELSE @notes::int END,
    patients = CASE WHEN e.finished THEN e.patients ELSE @patients::int END,
    calls = CASE WHEN e.finished THEN e.calls ELSE (SELECT count(*) FROM calls c WHERE e.alias IN (c.from_number, c.to_number)) END
WHERE e.alias = @alias RETURNING *;

-- The parties to calls whose numbers end in some digits. A call's direction is no guide,
-- since one that a desk's SIP phone makes to a patient can be reported as inbound.
-- name: PartiesEndingIn :many
SELECT p.number::text AS number, count(DISTINCT c.id) AS calls FROM calls c, unnest(ARRAY[c.from_number, c.to_number]) AS p(number)
WHERE (c.from_number LIKE '%' || @digits::text OR c.to_number LIKE '%' || @digits::text) AND p.number LIKE '%' || @digits::text
GROUP BY 1;

-- A number that is or was mapped to a site, or a line that has yet to be. A call that a desk's
-- SIP phone makes to a patient can be reported as inbound, so having been dialled proves nothing.
-- A line is dialled by many, or by a caller of the mapped lines, and is never a caller of those itself.
-- Where no line is mapped, any may be one.
-- name: NumberIsOurs :one
WITH mapped AS (
    SELECT m.value FROM mappings m WHERE m.kind = 'number' AND m.site_id IS NOT NULL
), diallers AS (
    SELECT DISTINCT c.from_number AS number FROM calls c
    WHERE c.direction = 'inbound' AND c.to_number = @number::text AND c.from_number LIKE '+%' AND c.from_number NOT IN (SELECT value FROM mapped)
), callers AS (
    SELECT d.number FROM (SELECT number FROM diallers UNION SELECT @number::text) d
    WHERE EXISTS (
        SELECT FROM calls c
        WHERE reverse(c.from_number) = reverse(d.number) AND c.direction <> 'outbound'
          AND (c.to_number IN (SELECT value FROM mapped) OR NOT EXISTS (SELECT FROM mapped))
    )
)
SELECT (@number::text IN (SELECT value FROM mapped)
    OR @number::text NOT IN (SELECT number FROM callers) AND (EXISTS (SELECT FROM callers) OR (SELECT count(*) FROM diallers) >= 10))::boolean;

-- name: FactsHolding :many
SELECT call_id, event_id, facts FROM facts
WHERE event_id > @after_id AND event_id <= @up_to_id AND (position(@text::bytea IN facts) > 0 OR position(@alias::bytea IN facts) > 0);

-- name: FactsRewrite :exec
WITH rewritten AS (
    UPDATE facts f SET facts = @facts WHERE f.call_id = @call_id AND f.event_id = @event_id RETURNING f.call_id
)
INSERT INTO refolds SELECT call_id FROM rewritten ON CONFLICT DO NOTHING;

-- Gives a call another id wherever it is named. Its facts hold the provider's id as JSON, before and after.
-- name: CallRename :exec
WITH of_facts AS (
    UPDATE facts f SET call_id = @new_id::uuid, facts = convert_to(replace(convert_from(f.facts, 'UTF8'), @old_json::text, @new_json::text), 'UTF8')
    WHERE f.call_id = @old_id::uuid
), of_calls AS (
    DELETE FROM calls c WHERE c.id = @old_id::uuid AND EXISTS (SELECT FROM calls n WHERE n.id = @new_id::uuid)
), renamed AS (
    UPDATE calls c SET id = @new_id::uuid, provider_call_id = @provider_call_id::text
    WHERE c.id = @old_id::uuid AND NOT EXISTS (SELECT FROM calls n WHERE n.id = @new_id::uuid)
), of_refolds AS (
    DELETE FROM refolds r WHERE r.call_id = @old_id::uuid
), refolded AS (
    INSERT INTO refolds VALUES (@new_id::uuid) ON CONFLICT DO NOTHING
), of_dry_runs AS (
    DELETE FROM replay_calls r WHERE r.call_id = @old_id::uuid
)
UPDATE audit_log a SET detail = replace(a.detail, (@old_id::uuid)::text, (@new_id::uuid)::text) WHERE strpos(a.detail, (@old_id::uuid)::text) > 0;

-- Call-back actions that are about a number with this ending, or whose notes hold any digit.
-- name: NotesToSearch :many
SELECT id, number, note, least(done_at, owed_since)::timestamptz AS about_at,
       (kind IN ('try', 'note', 'close'))::boolean AS is_note FROM callback_actions
WHERE number LIKE '%' || @ending::text || '%' OR note ~ '[0-9]';

-- name: NoteRewrite :exec
UPDATE callback_actions SET number = @number, note = @note WHERE id = @id;

-- name: ImportNames :many
SELECT id, file_name FROM imports;

-- name: ImportRename :exec
UPDATE imports SET file_name = @file_name WHERE id = @id;

-- name: MarksToSearch :many
SELECT id, number, reason, marked_at FROM ignored_numbers;

-- Two spellings of a number get one alias, and a site needs only one mark for it.
-- name: MarkRewrite :exec
WITH repeated AS (
    DELETE FROM ignored_numbers i WHERE i.id = @id AND EXISTS (
        SELECT FROM ignored_numbers o WHERE o.id <> i.id AND o.number = @number AND o.site_id IS NOT DISTINCT FROM i.site_id)
    RETURNING i.id
)
UPDATE ignored_numbers m SET number = @number, reason = @reason WHERE m.id = @id AND NOT EXISTS (SELECT FROM repeated);

-- name: DayNotesToSearch :many
SELECT id, note, written_at FROM day_notes WHERE note ~ '[0-9]';

-- name: DayNoteRewrite :exec
UPDATE day_notes SET note = @note WHERE id = @id;

-- All that staff have written, each with the number that it is about.
-- name: WrittenTexts :many
SELECT 'callback'::text AS place, id::bigint AS id, number::text AS number, note::text AS text FROM callback_actions WHERE note <> ''
UNION ALL SELECT 'mark', id, number, reason FROM ignored_numbers WHERE reason <> ''
UNION ALL SELECT 'day', id, '', note FROM day_notes;

-- name: WrittenTextRewrite :exec
WITH callbacks AS (
    UPDATE callback_actions a SET note = @text::text WHERE @place::text = 'callback' AND a.id = @id::bigint
), marks AS (
    UPDATE ignored_numbers m SET reason = @text::text WHERE @place::text = 'mark' AND m.id = @id::bigint
)
UPDATE day_notes d SET note = @text::text WHERE @place::text = 'day' AND d.id = @id::bigint;
