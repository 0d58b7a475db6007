import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { App, CfnResource } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { afterAll, describe, expect, it, vi } from 'vitest';
import { DIRECT_PATHS } from '../../infra/direct-paths.ts';
import { createStack } from '../../infra/stack.ts';
import { INDEXES } from '../releases/indexes.js';
import { CACHES, STATEFUL } from '../releases/logical-ids.js';
import { VERSIONS } from '../releases/versions.js';
import { newFolder } from '../support/stack.js';

const outdir = newFolder();
afterAll(() => rmSync(outdir, { recursive: true }));

// CDK announces each bundle on stderr, and has no setting to stop that.
const writeError = process.stderr.write.bind(process.stderr);
vi.spyOn(process.stderr, 'write').mockImplementation(
  (text, ...rest) => `${text}`.startsWith('Bundling asset') || writeError(text, ...rest),
);

/** Throws on any finding of CDK's validation or of cdk-nag. */
function synth(settings, change) {
  const app = new App({ outdir, context: { ...JSON.parse(readFileSync('cdk.json', 'utf8')).context, ...settings } });
  const stack = createStack(app);
  change?.(stack);
  const { template, messages } = app.synth().getStackArtifact(stack.artifactId);
  const warnings = messages.map(({ entry }) => entry.data).filter((text) => /rankline:/.test(text));
  const resources = Object.entries(template.Resources).map(([id, { Properties, ...rest }]) => ({
    id,
    ...rest,
    ...Properties,
  }));
  const all = (type) => resources.filter(({ Type }) => Type === `AWS::${type}`);
  const ours = all('Lambda::Function').filter(({ Description }) => /^Rankline /.test(Description));
  const functions = Object.fromEntries(ours.map((lambda) => [lambda.Description.split(' ')[1], lambda]));
  return { template, resources, all, one: (type) => all(type)[0], functions, warnings };
}

const ONLY_LOAD_LANES = { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': ['vpc#*#loads#*'] } };

const ONLY_PROBES = { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': ['probes'] } };

const KEPT_ROUTES = {
  RanklineApiHttpDefaultRouteA02306BE: '$default',
  RanklineApiHttpANYv1scores5AD3CC26: 'ANY /v1/scores',
  RanklineApiHttpANYv1matches64FB4441: 'ANY /v1/matches',
  RanklineApiHttpANYv1importsDC8B6E96: 'ANY /v1/imports',
  RanklineApiHttpANYhealthz7D84EAB3: 'ANY /healthz',
  RanklineApiHttpANYv1leaderboardsglobalEA488D38: 'ANY /v1/leaderboards/global',
  RanklineApiHttpANYv1leaderboardssegmentvalue296CF18F: 'ANY /v1/leaderboards/{segment}/{value}',
  RanklineApiHttpANYv1leaderboardstournamenttournamentIdB422BD9D: 'ANY /v1/leaderboards/tournament/{tournamentId}',
  RanklineApiHttpANYv1leaderboard8183F38E: 'ANY /v1/leaderboard',
  RanklineApiHttpANYv1boardsboardperiodsCD645512: 'ANY /v1/boards/{board}/periods',
  RanklineApiHttpANYv1boardsboardsegmentsnameDAE12090: 'ANY /v1/boards/{board}/segments/{name}',
  RanklineApiHttpANYv1playersplayerIdentries8A3CE035: 'ANY /v1/players/{playerId}/entries',
  RanklineApiHttpANYv1receiptsreceipt1ECAA1B9: 'ANY /v1/receipts/{receipt}',
};

const sandbox = synth({});
const production = synth({ profile: 'production' });

describe.each([
  ['sandbox', sandbox],
  ['production', production],
])('%s', (_, { template, all, one, functions }) => {
  it('needs no input, and outputs the URL and the way to a generated root key', () => {
    expect(Object.keys(template.Parameters)).toEqual(['BootstrapVersion']);
    expect(template.Outputs).toHaveProperty('Url');
    expect(JSON.stringify(template.Outputs.RootKeyCommand)).toContain('get-secret-value');
    for (const secret of all('SecretsManager::Secret')) {
      expect(secret.GenerateSecretString).toEqual({ ExcludePunctuation: true, PasswordLength: 48 });
    }
  });

  it('runs pinned Node 24 functions without reserved concurrency', () => {
    for (const lambda of Object.values(functions)) {
      expect(lambda).toMatchObject({ Runtime: 'nodejs24.x', Architectures: ['arm64'] });
      expect(lambda).not.toHaveProperty('ReservedConcurrentExecutions');
    }
  });

  it('gives every function, helpers too, an unnamed log group that expires', () => {
    const groups = new Map(all('Logs::LogGroup').map((group) => [group.id, group]));
    for (const { LoggingConfig } of all('Lambda::Function')) {
      expect(groups.get(LoggingConfig.LogGroup.Ref).RetentionInDays).toBeGreaterThan(0);
      // Metrics are lines at the level INFO, which a higher application level would drop.
      expect(LoggingConfig.ApplicationLogLevel ?? 'INFO').toBe('INFO');
    }
    expect([...groups.values()].filter((group) => group.LogGroupName && !/AccessLogs/.test(group.id))).toEqual([]);
  });

  it("keeps the access log under /aws/vendedlogs/, in a group that is named after this stack's API", () => {
    expect(all('Logs::LogGroup').find(({ id }) => /AccessLogs/.test(id)).LogGroupName).toEqual({
      'Fn::Join': ['', ['/aws/vendedlogs/rankline/', { Ref: 'RanklineApiHttp0DD6E62A' }]],
    });
  });

  // CloudFormation creates before it deletes, and API Gateway refuses a second route with the same key.
  it('keeps the logical id of each route that release 0.1.0 also had', () => {
    const ids = Object.fromEntries(all('ApiGatewayV2::Route').map(({ RouteKey, id }) => [id, RouteKey]));
    expect(ids).toMatchObject(KEPT_ROUTES);
  });

  it('has no NAT, and only the users of Valkey in the VPC, with endpoints for what they call', () => {
    expect([...all('EC2::NatGateway'), ...all('EC2::InternetGateway')]).toEqual([]);
    expect(all('EC2::Subnet')).toHaveLength(2);
    expect(all('EC2::VPCEndpoint').map((endpoint) => endpoint.ServiceName['Fn::Join'][1].at(-1))).toEqual([
      '.dynamodb',
      '.s3',
    ]);
    for (const { VpcConfig, Environment } of Object.values(functions)) {
      expect(Boolean(VpcConfig)).toBe('VALKEY_URL' in Environment.Variables);
    }
    expect(functions.ingest).not.toHaveProperty('VpcConfig');
  });

  it('opens both Valkey ports to the functions alone, with descriptions that EC2 takes', () => {
    expect(all('EC2::SecurityGroupIngress')).toMatchObject([
      { FromPort: 6379, ToPort: 6380, SourceSecurityGroupId: {} },
    ]);
    for (const group of all('EC2::SecurityGroup')) expect(group.GroupDescription).toMatch(/^[\w .,:/()#@-]+$/);
  });

  it('signs in to Valkey over TLS as a user with a password and an access string', () => {
    expect(one('ElastiCache::User')).toMatchObject({ Engine: 'valkey', AccessString: expect.stringMatching(/^on /) });
    expect(JSON.stringify(one('ElastiCache::User').Passwords)).toContain('{{resolve:secretsmanager:');
    expect(one('ElastiCache::UserGroup').UserGroupId).toMatch(/^[a-z][a-z0-9]{0,39}$/);
    expect(JSON.stringify(functions.read.Environment.Variables.VALKEY_URL)).toMatch(/rediss:.*resolve:secretsmanager/);
  });

  it('names every action of a role, and all resources only where AWS demands it', () => {
    for (const { Action, Resource } of all('IAM::Policy').flatMap((policy) => policy.PolicyDocument.Statement)) {
      for (const action of [Action].flat()) {
        expect(action).toMatch(Resource === '*' ? /^(ec2:\w+|dynamodb:ListStreams)$/ : /^[\w-]+:\w+$/);
      }
    }
  });

  it('lets only the install read the root key, and lets a read write nothing but requests for loads and probes', () => {
    const holders = (action) =>
      all('IAM::Policy')
        .filter((policy) => JSON.stringify(policy).includes(action))
        .map(({ id }) => id);
    expect(holders('secretsmanager:')).toEqual([expect.stringContaining('Install')]);
    expect(holders('dynamodb:PutItem').join()).not.toMatch(/Materialize/);
    const { Statement } = all('IAM::Policy').find(({ id }) => /ApiRead/.test(id)).PolicyDocument;
    const writes = Statement.filter(({ Action }) => /dynamodb:(Put|Delete|BatchWrite)/.test(Action));
    expect(JSON.stringify(writes).match(/(?<=RanklineTables)[A-Z][a-z]+/g)).toEqual(writes.map(() => 'Jobs'));
    const doProbesSleep = 'PROBES_SLEEP' in functions.read.Environment.Variables;
    expect(doProbesSleep).toBe(template === sandbox.template);
    expect(writes.map(({ Condition }) => Condition)).toEqual([
      ONLY_LOAD_LANES,
      ...(doProbesSleep ? [ONLY_PROBES] : []),
    ]);
  });

  it('feeds a worker on each side of the VPC from its own queue, one lane at a time', () => {
    const mappings = all('Lambda::EventSourceMapping').filter(({ FunctionName }) =>
      /Background/.test(FunctionName.Ref),
    );
    const sourceOf = (name) => mappings.find(({ FunctionName }) => FunctionName.Ref.includes(name));
    expect(mappings).toHaveLength(3);
    expect(sourceOf('Dispatch').EventSourceArn['Fn::GetAtt']).toEqual([
      expect.stringContaining('TablesJobs'),
      'StreamArn',
    ]);
    for (const name of ['Upkeep', 'Notify']) {
      const queue = { 'Fn::GetAtt': [expect.stringContaining(`${name}Queue`), 'Arn'] };
      expect(sourceOf(name)).toMatchObject({ BatchSize: 1, EventSourceArn: queue });
    }
    const isInVpc = (name) =>
      'VpcConfig' in all('Lambda::Function').find(({ Description }) => Description === `Rankline ${name}`);
    expect(['worker', 'notify', 'dispatch'].map(isInVpc)).toEqual([true, false, false]);
  });

  it('retries both streams by age alone, from the failed record on, and then keeps the batch in S3', () => {
    const mappings = all('Lambda::EventSourceMapping').filter(({ FunctionName }) => /Pipeline/.test(FunctionName.Ref));
    expect(mappings).toHaveLength(2);
    for (const mapping of mappings) {
      expect(mapping).toMatchObject({
        FunctionResponseTypes: ['ReportBatchItemFailures'],
        StartingPosition: 'TRIM_HORIZON',
        BisectBatchOnFunctionError: true,
        ParallelizationFactor: 1,
        DestinationConfig: {
          OnFailure: { Destination: { 'Fn::GetAtt': [expect.stringContaining('DeadLetters'), 'Arn'] } },
        },
      });
      expect(mapping).not.toHaveProperty('MaximumRetryAttempts');
      const hoursKept = mapping.id.includes('Commit') ? one('Kinesis::Stream').RetentionPeriodHours : 24;
      expect(mapping.MaximumRecordAgeInSeconds / 3600 / hoursKept).toSatisfy((share) => share > 0.8 && share < 1);
    }
  });

  it('caches by every query string and the three headers, for at most 30 s and never by default', () => {
    expect(one('CloudFront::CachePolicy').CachePolicyConfig).toMatchObject({
      MinTTL: 0,
      DefaultTTL: 0,
      MaxTTL: 30,
      ParametersInCacheKeyAndForwardedToOrigin: {
        CookiesConfig: { CookieBehavior: 'none' },
        QueryStringsConfig: { QueryStringBehavior: 'all' },
        HeadersConfig: { Headers: ['Authorization', 'X-Min-Leaderboard-Version', 'Last-Event-ID'] },
      },
    });
  });

  it("passes writes on without the viewer's Host, and neither caches nor rewrites errors", () => {
    const { DefaultCacheBehavior, CustomErrorResponses } = one('CloudFront::Distribution').DistributionConfig;
    expect(DefaultCacheBehavior.AllowedMethods).toEqual(expect.arrayContaining(['POST', 'PUT', 'DELETE', 'OPTIONS']));
    // The managed policy AllViewerExceptHostHeader.
    expect(DefaultCacheBehavior.OriginRequestPolicyId).toBe('b689b0a8-53d0-40ab-baf2-68738e2966ac');
    for (const ErrorCode of [404, 414, 500, 502, 503, 504]) {
      expect(CustomErrorResponses).toContainEqual({ ErrorCode, ErrorCachingMinTTL: 0 });
    }
    expect(one('ApiGatewayV2::Stage')).toMatchObject({ StageName: '$default', AutoDeploy: true });
  });

  it('lets the API call the function behind its default route', () => {
    const permissions = all('Lambda::Permission').filter((each) => JSON.stringify(each).includes(functions.admin.id));
    const { id } = permissions.find((each) => JSON.stringify(each).includes('/*/$default'));
    expect(all('ApiGatewayV2::Route').find((route) => /HttpDefaultRoute/.test(route.id)).DependsOn).toContain(id);
  });

  it('has no export, and no function that names the API or distribution in front of it', () => {
    expect(Object.values(template.Outputs).filter((output) => output.Export)).toEqual([]);
    const environments = JSON.stringify(Object.values(functions).map((lambda) => lambda.Environment));
    const httpApi = all('ApiGatewayV2::Api').find(({ ProtocolType }) => ProtocolType === 'HTTP');
    for (const { id } of [httpApi, one('CloudFront::Distribution')]) expect(environments).not.toContain(id);
  });

  it('deploys a WebSocket stage whose routes may call their function, which answers at its https address', () => {
    expect(all('ApiGatewayV2::Stage')).toContainEqual(expect.objectContaining({ StageName: 'live', AutoDeploy: true }));
    const permissions = all('Lambda::Permission').filter((each) => JSON.stringify(each).includes(functions.live.id));
    for (const route of ['$connect', '$disconnect', '$default']) expect(JSON.stringify(permissions)).toContain(route);
    for (const { Environment, VpcConfig } of [functions.live, functions.push]) {
      expect([JSON.stringify(Environment.Variables.SOCKET_CALLBACK_URL), VpcConfig]).toEqual([
        expect.stringMatching(/"https:.*\/live"/),
        undefined,
      ]);
    }
  });

  it("has the region in each of CloudFront's names, so that one account can hold the stack in several", () => {
    const types = ['CachePolicy', 'Function', 'OriginAccessControl', 'ResponseHeadersPolicy'];
    for (const type of types) {
      for (const resource of all(`CloudFront::${type}`)) {
        expect(JSON.stringify(resource.Name ?? resource[`${type}Config`].Name)).toContain('AWS::Region');
      }
    }
  });

  it('serves the pages from a private bucket, under policies that allow nothing inline', () => {
    const { CacheBehaviors, Origins } = one('CloudFront::Distribution').DistributionConfig;
    expect(CacheBehaviors.map(({ PathPattern }) => PathPattern)).toEqual([
      '/',
      '/web/*',
      '/admin',
      '/admin/*',
      ...DIRECT_PATHS.map(({ pattern }) => pattern),
    ]);
    expect(Origins.find(({ Id }) => Id === CacheBehaviors[0].TargetOriginId)).toHaveProperty('OriginAccessControlId');
    const strict = expect.stringMatching(/^(?!.*unsafe).*default-src 'none'/);
    expect(all('CloudFront::ResponseHeadersPolicy').map((policy) => JSON.stringify(policy))).toEqual([
      strict,
      strict,
      expect.stringContaining('WWW-Authenticate'),
    ]);
  });

  it("sends reads and scores to their functions' URLs, which want CloudFront's secret and take no direct call", () => {
    const { DependsOn, DistributionConfig } = one('CloudFront::Distribution');
    const { CacheBehaviors, DefaultCacheBehavior, Origins } = DistributionConfig;
    const { TargetOriginId, FunctionAssociations, ...asForTheGateway } = DefaultCacheBehavior;
    for (const { pattern, to, hasIds } of DIRECT_PATHS) {
      const behavior = CacheBehaviors.find(({ PathPattern }) => PathPattern === pattern);
      expect(behavior).toMatchObject(asForTheGateway);
      expect(behavior.FunctionAssociations).toEqual(hasIds && FunctionAssociations);
      const { DomainName, OriginCustomHeaders } = Origins.find(({ Id }) => Id === behavior.TargetOriginId);
      const url = all('Lambda::Url').find(
        ({ TargetFunctionArn }) => TargetFunctionArn['Fn::GetAtt'][0] === functions[to].id,
      );
      expect(JSON.stringify(DomainName)).toContain(url.id);
      expect(OriginCustomHeaders[0].HeaderValue).toEqual(functions[to].Environment.Variables.FUNCTION_URL_SECRET);
    }
    const open = all('Lambda::Permission').filter(({ Principal }) => Principal === '*');
    const onlyThroughTheUrl = [
      { Action: 'lambda:InvokeFunctionUrl', FunctionUrlAuthType: 'NONE' },
      { Action: 'lambda:InvokeFunction', InvokedViaFunctionUrl: true },
    ];
    expect(open).toMatchObject([...onlyThroughTheUrl, ...onlyThroughTheUrl]);
    expect(DependsOn).toEqual(expect.arrayContaining(open.map(({ id }) => id)));
  });

  it('has no resource that depends on itself', () => {
    expect(() => Template.fromJSON(template)).not.toThrow();
  });
});

// CloudFormation replaces a resource whose logical id, name or keys change, and the new one is empty.
it.each([
  ['sandbox', sandbox],
  ['production', production],
])('lets an upgrade keep the stateful resources of a %s stack', (profile, { all, resources }) => {
  const pinned = { ...STATEFUL, ...CACHES[profile] };
  for (const [type, ids] of Object.entries(pinned)) {
    const present = all(type).map(({ id }) => id);
    expect(present, type).toEqual(expect.arrayContaining(ids));
  }
  for (const type of ['DynamoDB::Table', 'Kinesis::Stream', 'SecretsManager::Secret']) {
    const unpinned = all(type).filter(({ id }) => !pinned[type].includes(id));
    expect(unpinned, 'Add these to test/releases/logical-ids.js').toEqual([]);
  }
  for (const { KeySchema } of all('DynamoDB::Table').filter(({ id }) => STATEFUL['DynamoDB::Table'].includes(id))) {
    expect(KeySchema.map(({ AttributeName }) => AttributeName)).toEqual(['pk', 'sk']);
  }
  const kept = resources.filter(
    ({ id, Type }) => !/ApiGateway/.test(Type) && Object.values(pinned).flat().includes(id),
  );
  const names = kept.flatMap(
    (each) => each.Name ?? each.TableName ?? each.BucketName ?? each.ServerlessCacheName ?? [],
  );
  expect(names).toEqual(profile === 'sandbox' ? ['ranklinecachemain3b8f3df9'] : []);
});

// CloudFormation adds one global index to a table in an update, and replaces the table for a new local one.
it.each(VERSIONS)("keeps the indexes of %s, and adds at most one to each of that release's tables", (version) => {
  const namesOf = (indexes = []) => indexes.map(({ IndexName }) => IndexName);
  const versions = Object.keys(INDEXES);
  const next = INDEXES[versions[versions.indexOf(version) + 1]];
  for (const [name, released] of Object.entries(INDEXES[version])) {
    const table = production.all('DynamoDB::Table').find(({ id }) => id.startsWith(`RanklineTables${name}`));
    const local = namesOf(table.LocalSecondaryIndexes);
    const today = [...namesOf(table.GlobalSecondaryIndexes), ...local];
    expect(today, name).toEqual(expect.arrayContaining(released));
    expect(released, name).toEqual(expect.arrayContaining(local));
    expect((next?.[name] ?? today).length - released.length, name).toBeLessThanOrEqual(1);
  }
});

const unusual = synth({
  allowDowngrade: 'true',
  monitoring: 'true',
  functionUrls: 'false',
  enhancedFanOut: 'true',
  cache: { kind: 'serverless', maxStorageGb: 0, minEcpuPerSecond: 0 },
  gameCaches: { a: { kind: 'nodes' }, b: { kind: 'serverless' } },
  domainName: '1up.example.com',
  certificate: 'arn:aws:acm:us-east-1:123456789012:certificate/1234-abcd',
  webAcl: 'arn:aws:wafv2:us-east-1:123456789012:global/webacl/game/1234-abcd',
});

it('passes its checks with a domain and a web ACL from -c, and outputs the target for DNS', () => {
  expect(unusual.template.Outputs).toMatchObject({
    Url: { Value: 'https://1up.example.com' },
    DomainTarget: { Value: { 'Fn::GetAtt': [expect.any(String), 'DomainName'] } },
  });
});

describe('a sandbox that is deployed over a production stack', () => {
  const checksIn = ({ resources }) => resources.filter(({ Type }) => Type === 'Custom::RanklinePreflight');

  it('changes and adds nothing before its check has passed', () => {
    const [check] = checksIn(sandbox);
    expect(check.TableLogicalId).toBe(STATEFUL['DynamoDB::Table'][0]);
    const waiting = sandbox.resources.filter(({ DependsOn }) => DependsOn?.includes(check.id));
    const early = sandbox.resources.filter((resource) => {
      const { id } = resource;
      const isChanged = !isDeepStrictEqual(sandbox.template.Resources[id], production.template.Resources[id]);
      // A resource also waits if it refers to one that does.
      const waits = waiting.some((each) => JSON.stringify(resource).includes(`"${each.id}"`));
      return isChanged && !waits && !id.startsWith('RanklinePreflight');
    });
    expect(early.map(({ id }) => id)).toEqual([]);
  });

  it('goes ahead with allowDowngrade, and a warning', () => {
    expect([sandbox, production, unusual].map((each) => checksIn(each).length)).toEqual([1, 0, 0]);
    expect(unusual.warnings).toContainEqual(expect.stringContaining('rankline:allowDowngrade'));
    expect([sandbox.warnings, production.warnings]).toEqual([[], []]);
  });
});

it("creates production's protected tables only once the account has accepted the stream", () => {
  for (const { DependsOn } of production.all('DynamoDB::Table'))
    expect(DependsOn).toContain(production.one('Kinesis::Stream').id);
});

it('sends every request through the gateway without functionUrls', () => {
  expect(unusual.all('Lambda::Url')).toEqual([]);
  expect(unusual.one('CloudFront::Distribution').DistributionConfig.Origins).toHaveLength(2);
});

it('has alarms, a dashboard and their outputs in production, and in a sandbox only with monitoring', () => {
  const partsOf = ({ all, template: { Outputs } }) =>
    [all('CloudWatch::Alarm')[0], all('CloudWatch::Dashboard')[0], Outputs.AlarmTopic, Outputs.Dashboard].filter(
      Boolean,
    );
  expect([sandbox, production, unusual].map((each) => partsOf(each).length)).toEqual([0, 4, 4]);
});

it("removes a Serverless cache's limits with 0, and then alarms at ElastiCache's own limit", () => {
  expect(unusual.one('ElastiCache::ServerlessCache').CacheUsageLimits).toEqual({
    DataStorage: { Maximum: 0, Unit: 'GB' },
    ECPUPerSecond: { Minimum: 0 },
  });
  expect(unusual.all('CloudWatch::Alarm').find(({ id }) => /MainValkeymemory/.test(id)).Threshold).toBe(4e12);
});

it('lets caches join the user group one at a time, and warns of nodes without a replica', () => {
  const [main, a, b] = unusual.resources.filter(({ Type }) => /ServerlessCache|ReplicationGroup/.test(Type));
  expect([a.DependsOn, b.DependsOn]).toEqual([[main.id], [a.id]]);
  expect(unusual.warnings).toContainEqual(expect.stringContaining('rankline:noReplica'));
});

it('makes a sandbox that is cheap when idle and leaves nothing behind when destroyed', () => {
  expect(sandbox.resources.filter(({ DeletionPolicy = 'Delete' }) => DeletionPolicy !== 'Delete')).toEqual([]);
  expect(sandbox.resources.filter(({ Type }) => Type === 'Custom::S3AutoDeleteObjects')).toHaveLength(
    sandbox.all('S3::Bucket').length,
  );
  expect(sandbox.one('Kinesis::Stream')).toMatchObject({ ShardCount: 1, RetentionPeriodHours: 24 });
  expect(sandbox.one('ElastiCache::ServerlessCache')).toMatchObject({
    Engine: 'valkey',
    SubnetIds: [{}, {}],
    UserGroupId: {},
  });
});

it('keeps the data of production, with point-in-time recovery', () => {
  const isKept = ({ id }) => !/Sockets|Page/.test(id);
  const stateful = ['DynamoDB::Table', 'Kinesis::Stream', 'S3::Bucket'].flatMap(production.all).filter(isKept);
  for (const { DeletionPolicy, UpdateReplacePolicy, DeletionProtectionEnabled } of stateful) {
    expect(DeletionPolicy).toBe(DeletionProtectionEnabled ? 'Retain' : 'RetainExceptOnCreate');
    expect(UpdateReplacePolicy).toBe('Retain');
  }
  for (const table of production.all('DynamoDB::Table').filter(isKept)) {
    expect(table).toMatchObject({
      DeletionProtectionEnabled: true,
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    });
  }
  expect(production.one('Kinesis::Stream').RetentionPeriodHours).toBe(168);
});

it('gives production a cluster that fails over and never evicts', () => {
  expect(production.one('ElastiCache::ReplicationGroup')).toMatchObject({
    TransitEncryptionEnabled: true,
    AutomaticFailoverEnabled: true,
    MultiAZEnabled: true,
    ReplicasPerNodeGroup: 1,
    CacheSubnetGroupName: { Ref: production.one('ElastiCache::SubnetGroup').id },
    CacheParameterGroupName: { Ref: production.one('ElastiCache::ParameterGroup').id },
  });
  expect(production.one('ElastiCache::ParameterGroup').Properties).toEqual({
    'cluster-enabled': 'yes',
    'maxmemory-policy': 'noeviction',
  });
  expect(JSON.stringify(production.functions.read.Environment)).toContain('ConfigurationEndPoint.Address');
});

function warmedIn(all) {
  const targets = all('DynamoDB::Table').flatMap(({ id, WarmThroughput, GlobalSecondaryIndexes = [] }) => {
    const name = id.slice('RanklineTables'.length, -8);
    return [
      [name, WarmThroughput],
      ...GlobalSecondaryIndexes.map((each) => [`${name}.${each.IndexName}`, each.WarmThroughput]),
    ];
  });
  return Object.fromEntries(targets.filter(([, units]) => units));
}

it('takes capacity settings, as JSON or as the text of a -c flag', () => {
  const { one, all, functions } = synth({
    streamShards: '50',
    catalogCopies: '8',
    cache: '{"kind":"nodes","shards":4,"nodeType":"cache.r7g.xlarge"}',
    warmThroughput: { readUnitsPerSecond: 200_000, writeUnitsPerSecond: 100_000 },
    functions: { read: { memoryMb: 2048, reservedConcurrency: 500 } },
    availabilityZones: ['eu-west-1a', 'eu-west-1b', 'eu-west-1c'],
    commitCalls: 'sdk',
  });
  expect(functions.commit.Environment.Variables.COMMIT_CALLS).toBe('sdk');
  expect(functions.worker.Environment.Variables.JOB_READ_UNITS).toBe('100000');
  expect(one('Kinesis::Stream').ShardCount).toBe(50);
  for (const name of ['read', 'ingest']) {
    const { Environment, Role } = functions[name];
    const policy = all('IAM::Policy').find(({ Roles }) => Roles[0].Ref === Role['Fn::GetAtt'][0]);
    const writes = policy.PolicyDocument.Statement.filter(({ Action }) =>
      `${Action}`.includes('dynamodb:PutItem'),
    ).filter(({ Resource }) => /TablesCatalog/.test(JSON.stringify(Resource)));
    expect(Environment.Variables.CATALOG_COPIES).toBe('8');
    expect(writes.map(({ Condition }) => Condition)).toEqual([
      { 'ForAllValues:StringLike': { 'dynamodb:LeadingKeys': [`copy#${name}#*`] } },
    ]);
  }
  expect(one('ElastiCache::ReplicationGroup')).toMatchObject({
    NumNodeGroups: 4,
    CacheNodeType: 'cache.r7g.xlarge',
    AutomaticFailoverEnabled: true,
  });
  expect(Object.keys(warmedIn(all))).toEqual(['Entries', 'Entries.byPlayer', 'Ledger']);
  expect(functions.read).toMatchObject({ MemorySize: 2048, ReservedConcurrentExecutions: 500 });
  expect(all('EC2::Subnet').map((subnet) => subnet.AvailabilityZone)).toEqual([
    'eu-west-1a',
    'eu-west-1b',
    'eu-west-1c',
  ]);
});

const REGIONS = { name: 'eu', peers: { us: 'https://us.example.com' }, announcer: 'eu', secretName: 'regions' };
const joined = synth({
  profile: 'production',
  cache: { kind: 'serverless', maxStorageGb: 100 },
  gameCaches: { big: { kind: 'nodes' } },
  regions: REGIONS,
  enhancedFanOut: true,
  warmThroughput: {
    catalog: { readUnitsPerSecond: 20_000 },
    profiles: { readUnitsPerSecond: 30_000 },
    'entries.byPlayer': { writeUnitsPerSecond: 5000 },
  },
});

it('warms each table and index by its own numbers', () => {
  expect(warmedIn(joined.all)).toEqual({
    Catalog: { ReadUnitsPerSecond: 20_000 },
    Profiles: { ReadUnitsPerSecond: 30_000 },
    'Entries.byPlayer': { WriteUnitsPerSecond: 5000 },
  });
});

it('runs production on a Serverless cache too, beside the nodes of one game', () => {
  const { one, functions } = joined;
  expect(one('ElastiCache::ServerlessCache').CacheUsageLimits).toEqual({ DataStorage: { Maximum: 100, Unit: 'GB' } });
  expect(JSON.stringify(functions.read.Environment.Variables.VALKEY_URL_1)).toContain(
    one('ElastiCache::ReplicationGroup').id,
  );
});

it('has Kinesis push to commit with enhancedFanOut, and adds no batching window', () => {
  const mapping = joined.all('Lambda::EventSourceMapping').find(({ id }) => /CommitSource/.test(id));
  expect(mapping.EventSourceArn).toEqual({ 'Fn::GetAtt': [joined.one('Kinesis::StreamConsumer').id, 'ConsumerARN'] });
  expect(mapping).not.toHaveProperty('MaximumBatchingWindowInSeconds');
  expect(production.all('Kinesis::StreamConsumer')).toEqual([]);
});

it('lets peers in only once commit knows its region', () => {
  const { commit, peer } = joined.functions;
  expect(JSON.parse(commit.Environment.Variables.REGIONS).name).toBe('eu');
  expect(peer.DependsOn).toContain(commit.id);
});

it('lets resend read the probes in the entries table, which a catch-up needs to trust the notes of used buckets', () => {
  const { Statement } = joined.all('IAM::Policy').find(({ id }) => /RegionsResend/.test(id)).PolicyDocument;
  const onEntries = Statement.filter(({ Resource }) => /TablesEntries/.test(JSON.stringify(Resource)));
  expect(onEntries.flatMap(({ Action }) => Action)).toContain('dynamodb:BatchGetItem');
});

it('holds nothing for regions unless it has them', () => {
  const traces = ({ template }) =>
    ['RanklineRegions', 'REGIONS', '"StreamViewType":"KEYS_ONLY"'].map((text) =>
      JSON.stringify(template).includes(text),
    );
  expect([sandbox, production, joined].map(traces)).toEqual([false, false, true].map((has) => [has, has, has]));
});

it.each([
  [{ profile: 'prod' }, /profile/],
  [{ cache: { kind: 'nodes', shard: 2 } }, /shard/],
  [{ warmThroughput: { entrys: { readUnitsPerSecond: 20_000 } } }, /entrys/],
  [{ warmThroughput: { ledger: {} } }, /needs readUnitsPerSecond.*warmThroughput.ledger/s],
  [{ warmThroughput: { readUnitsPerSecond: 20_000 } }, /warmThroughput.writeUnitsPerSecond/],
  [{ profile: 'production', allowDowngrade: true }, /allowDowngrade cannot go with/],
  [{ cache: { kind: 'serverless', minEcpuPerSecond: 500 } }, /at least 1000, or 0/],
  [{ cache: '{kind:nodes}' }, /cache is not valid JSON/],
  [{ profile: 'production', cache: { kind: 'nodes', replicas: 0 } }, /replicas/],
  [{ profile: 'production', cache: { kind: 'nodes', shards: 251 } }, /502 nodes/],
  [{ regions: { ...REGIONS, announcer: 'ap' } }, /this region or one of its peers/],
  [{ regions: { ...REGIONS, peers: { us: 'http://us.example.com' } } }, /must be https/],
])('refuses the settings %j', (settings, cause) => {
  expect(() => synth(settings)).toThrow(cause);
});

it.each([
  [
    'CloudFormation-Validate',
    (stack) => new CfnResource(stack, 'Odd', { type: 'AWS::SNS::Topic', properties: { NoSuchThing: 1 } }),
  ],
  ['AwsSolutions', (stack) => new Bucket(stack, 'Careless')],
])('fails on a finding of %s', (checker, change) => {
  expect(() => synth({}, change)).toThrow(checker);
});

it.each(Object.entries(sandbox.functions))(
  'builds a bundle of %s that loads by itself, with its own variables',
  (_, lambda) => {
    // CloudFormation fills in those that are not text.
    const variables = Object.entries(lambda.Environment.Variables).map(([name, value]) => [
      name,
      typeof value === 'string' ? value : 'redis://127.0.0.1:1',
    ]);
    const env = { ...Object.fromEntries(variables), AWS_REGION: 'us-east-1' };
    const cwd = join(outdir, `asset.${lambda.Code.S3Key.replace('.zip', '')}`);
    const parameters = execFileSync(process.execPath, ['-p', "require('./index.cjs').handler.length"], { cwd, env });
    // Lambda's Node 24 refuses a handler with a third, which it takes for a callback.
    expect(String(parameters).trim()).toMatch(/^[012]$/);
  },
);

it.each(Object.entries(sandbox.functions))("leaves the simulation's settings out of the bundle of %s", (_, lambda) => {
  const code = readFileSync(join(outdir, `asset.${lambda.Code.S3Key.replace('.zip', '')}`, 'index.cjs'), 'utf8');
  expect(code.match(/SIMULATED_\w+/g)).toBeNull();
});

it.each(Object.entries(sandbox.functions))('has Lambda log only those invocations of %s that fail', (_, lambda) => {
  expect(lambda.LoggingConfig).toMatchObject({ LogFormat: 'JSON', SystemLogLevel: 'WARN' });
});
