import { oldTaskRecord } from '../../lambdas/features/jobs/first-release.ts';
import { memberRecord, pastSeatRecord } from '../../lambdas/features/leagues/stores/members.ts';
import { resultRecord, rosterRowRecord } from '../../lambdas/features/leagues/stores/rosters.ts';
import { progressRecord, roundRecord } from '../../lambdas/features/leagues/stores/rounds.ts';
import { counterRecord as seatCounterRecord } from '../../lambdas/features/leagues/stores/seat-counters.ts';
import { connectionRecord, socketRecord } from '../../lambdas/features/live/sockets.ts';
import { planRecord } from '../../lambdas/features/sealing/export/plan.ts';
import { copyRecord } from '../../lambdas/platform/dynamodb/copies.ts';
import { leaseRecord } from '../../lambdas/platform/dynamodb/lease.ts';
import { jobRecord } from '../../lambdas/platform/jobs/job-records.ts';
import { laneRecord } from '../../lambdas/platform/jobs/lanes.ts';
import { reportRecord } from '../../lambdas/platform/jobs/reports.ts';
import { manifestRecord, topRowsRecord } from '../../lambdas/stores/archive.ts';
import { attemptsRecord } from '../../lambdas/stores/attempts/attempt-lists.ts';
import { entryRecord as auditEntryRecord, mentionRecord } from '../../lambdas/stores/audit-log.ts';
import { sampleRecord } from '../../lambdas/stores/bulk-actions/samples.ts';
import { unfinishedRecord } from '../../lambdas/stores/bulk-actions/unfinished.ts';
import { closedTallyRecord, markedEntryRecord, playerRecord } from '../../lambdas/stores/bulk-actions/work-lists.ts';
import { sampleRecord as baselineRecord } from '../../lambdas/stores/catalog/baselines.ts';
import { boardCountRecord } from '../../lambdas/stores/catalog/board-counts.ts';
import { boardPartsRecord } from '../../lambdas/stores/catalog/board-parts.ts';
import { bucketNoteRecord } from '../../lambdas/stores/catalog/bucket-notes.ts';
import { boardRecord } from '../../lambdas/stores/catalog/catalog.ts';
import { degradedModeRecord, lastRedriveRecord } from '../../lambdas/stores/catalog/controls.ts';
import { gameRecord } from '../../lambdas/stores/catalog/games.ts';
import { apiKeyRecord } from '../../lambdas/stores/catalog/keys.ts';
import { listNoteRecord } from '../../lambdas/stores/catalog/list-notes.ts';
import { partRecord } from '../../lambdas/stores/catalog/part-tallies.ts';
import { secretsRecord } from '../../lambdas/stores/catalog/secrets.ts';
import { tallyRecord } from '../../lambdas/stores/catalog/tallies.ts';
import { testsRecord, stripeRecord as triesRecord } from '../../lambdas/stores/catalog/webhook-deliveries.ts';
import { webhookRecord } from '../../lambdas/stores/catalog/webhooks.ts';
import { malformedLetterRecord } from '../../lambdas/stores/dead-letters.ts';
import { feedItemRecord } from '../../lambdas/stores/feed/pointers.ts';
import { noteRecord as feedNoteRecord } from '../../lambdas/stores/feed/stripes.ts';
import { counterRecord, joinRecord } from '../../lambdas/stores/joins/join-items.ts';
import { enrolmentRecord, outboxItemRecord } from '../../lambdas/stores/outbox.ts';
import { nameTermRecord } from '../../lambdas/stores/player-names.ts';
import { demandRecord } from '../../lambdas/stores/probe-demand.ts';
import { profileNoteRecord } from '../../lambdas/stores/profile-notes.ts';
import { followerRecord, playerDataRecord } from '../../lambdas/stores/profiles.ts';
import { entryRecord } from '../../lambdas/stores/scores/entry-record.ts';
import { expiryCheckRecord } from '../../lambdas/stores/scores/expiry-checks.ts';
import { ledgerRowRecord } from '../../lambdas/stores/scores/ledger.ts';
import { moveRecord } from '../../lambdas/stores/scores/moves.ts';
import { firstReleaseRecord, probeRecord, watchedShardRecord } from '../../lambdas/stores/scores/passed-probes.ts';
import { playerStatusRecord, rateWindowRecord } from '../../lambdas/stores/scores/player-statuses.ts';
import { recomputeRequestRecord } from '../../lambdas/stores/scores/recompute-requests.ts';
import { teamProfileRecord } from '../../lambdas/stores/team-profiles.ts';
import { teamIndexRecord } from '../../lambdas/stores/team-results.ts';

/** An item's record is that of the first pattern to match its `pk` and `sk`, joined by a space. */
export const ITEM_RECORDS = [
  [/^games /, gameRecord],
  [/^key#/, apiKeyRecord],
  [/^copy#/, copyRecord],
  [/^install secrets$/, secretsRecord],
  [/^install degraded$/, degradedModeRecord],
  [/^install redrive$/, lastRedriveRecord],
  [/^install watched-shard$/, watchedShardRecord],
  [/^install first-release-seen$/, firstReleaseRecord],
  [/^jobs /, oldTaskRecord],
  [/^game#\S+ board#/, boardRecord],
  [/^board-count#/, boardCountRecord],
  [/^board-parts#/, boardPartsRecord],
  [/^parts#/, partRecord],
  [/^(period|tournament)#\S+ tally$/, tallyRecord],
  [/^buckets#/, bucketNoteRecord],
  [/^lists#/, listNoteRecord],
  [/^baseline#/, baselineRecord],
  [/^webhooks#/, webhookRecord],
  [/^webhook-tries#/, triesRecord],
  [/^webhook-tests#/, testsRecord],
  [/^lease#/, leaseRecord],
  [/^replicating /, enrolmentRecord],
  [/^outbox:/, outboxItemRecord],
  [/^entry#/, entryRecord],
  [/^probe#/, probeRecord],
  [/ event#/, ledgerRowRecord],
  [/ move#/, moveRecord],
  [/ status$/, playerStatusRecord],
  [/ pace#/, rateWindowRecord],
  [/ attempts#/, attemptsRecord],
  [/^expiry:/, expiryCheckRecord],
  [/^recompute:/, recomputeRequestRecord],
  [/^feed:\S+ stripes$/, feedNoteRecord],
  [/^feed:/, feedItemRecord],
  [/^league#\S+ round#/, roundRecord],
  [/^league#\S+ progress$/, progressRecord],
  [/^seats:/, seatCounterRecord],
  [/^group:\S+ seat#/, rosterRowRecord],
  [/^group:\S+ result$/, resultRecord],
  [/ league#/, memberRecord],
  [/ seat#/, pastSeatRecord],
  [/^bulk-actions#/, unfinishedRecord],
  [/^bulk-sample#/, sampleRecord],
  [/^bulk:\S+#entries /, markedEntryRecord],
  [/^bulk:\S+#tallies /, closedTallyRecord],
  [/^bulk:/, playerRecord],
  [/^reports#/, reportRecord],
  [/ lane$/, laneRecord],
  [/ job#/, jobRecord],
  [/^probes demand$/, demandRecord],
  [/^joins:\S+ player#/, joinRecord],
  [/^joins:\S+ counter#/, counterRecord],
  [/ entry$/, auditEntryRecord],
  [/ player#/, mentionRecord],
  [/ (profile|friends)$/, playerDataRecord],
  [/ follower#/, followerRecord],
  [/ name#/, nameTermRecord],
  [/#changed#profiles /, profileNoteRecord],
  [/ team$/, teamProfileRecord],
  [/^connection#/, connectionRecord],
  [/^subscribed /, socketRecord],
];

/** The same for the key of a file in S3. Files of rows have no record. */
export const FILE_RECORDS = [
  [/\/head\.json$/, topRowsRecord],
  [/\/manifest\.json$/, manifestRecord],
  [/\/index\.json$/, teamIndexRecord],
  [/\/plan\.json$/, planRecord],
  [/^malformed\//, malformedLetterRecord],
];

export const recordOfItem = ({ pk, sk }) => ITEM_RECORDS.find(([pattern]) => pattern.test(`${pk.S} ${sk.S}`))?.[1];
export const recordOfFile = (key) => FILE_RECORDS.find(([pattern]) => pattern.test(key))?.[1];
