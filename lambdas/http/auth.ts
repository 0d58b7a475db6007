import { jwtVerify, SignJWT } from 'jose';
import { MemoryCache } from '../platform/memory-cache.ts';
import { type Caller, isSignedInDevice } from '../rules/game.ts';
import { Problem } from '../rules/problem.ts';
import { idInKey, type Keys } from '../stores/catalog/keys.ts';
import { hashOfKey, isSameHash, type Secrets } from '../stores/catalog/secrets.ts';

const TOKEN_PREFIX = 'rt1_';
const MAX_REMEMBERED_TOKENS = 10_000;

export interface AuthStores {
  secrets: Secrets;
  keys: Keys;
}

export interface Credentials {
  /** The names are in lower case. */
  headers: Record<string, string | undefined>;
  /** Only a key whose requests are signed needs the body. */
  readBody?(): Buffer;
  /** The `access_token` query parameter, for clients that cannot set a header. */
  accessToken?: string;
}

export const HOW_TO_SEND_A_KEY = 'send it as "Authorization: Bearer <key>"';

const invalid = () => new Problem('unauthorized', 'The Authorization key is not valid.');
const expired = () => new Problem('unauthorized', 'The token has expired.');

/**
 * The root key's id, and the caller that a token's signature proves, never change for one stack. So an instance works
 * each out once, and keeps it under the hash of that key or token.
 */
const remembered = new WeakMap<Secrets, { rootKeyIds: Map<string, string>; tokens: MemoryCache<string, Caller> }>();

function rememberedFor(secrets: Secrets) {
  const memory = remembered.get(secrets) ?? {
    rootKeyIds: new Map<string, string>(),
    tokens: new MemoryCache<string, Caller>({ max: MAX_REMEMBERED_TOKENS }),
  };
  remembered.set(secrets, memory);
  return memory;
}

/** Returns the key or token that the request carries, or undefined if it has none. */
function keyIn({ headers: { authorization }, accessToken }: Credentials): string | undefined {
  if (authorization === undefined && accessToken === undefined) return undefined;
  const key = authorization === undefined ? accessToken : /^Bearer +(\S+)$/i.exec(authorization.trim())?.[1];
  if (!key) throw new Problem('unauthorized', `The Authorization header holds no key; ${HOW_TO_SEND_A_KEY}.`);
  return key;
}

/**
 * Returns the caller, or undefined if the request has no key. A wrong key is refused even on a route that needs none,
 * so that its owner finds out.
 */
export async function authenticate(stores: AuthStores, credentials: Credentials): Promise<Caller | undefined> {
  const key = keyIn(credentials);
  if (key === undefined) return undefined;
  const hash = hashOfKey(key);
  const rootKeyHash = await stores.secrets.rootKeyHash();
  if (isSameHash(hash, rootKeyHash)) return { role: 'root', keyId: await rootKeyId(stores, rootKeyHash) };
  if (key.startsWith(TOKEN_PREFIX)) {
    // Only the check of the signature is remembered. Expiry and revocation are checked for every request.
    const { tokens } = rememberedFor(stores.secrets);
    const caller = tokens.get(hash) ?? (await readToken(stores, key));
    tokens.set(hash, caller);
    return requireStillValid(stores, caller);
  }

  const id = idInKey(key);
  const stored = id && (await stores.keys.find(id));
  if (!stored || !isSameHash(hash, stored.hash)) throw invalid();
  if (stored.signed) await checkSignature(await stores.secrets.signingSecret('key', stored.id), credentials);
  const { role, gameId, expiresAt, boards } = stored;
  return requireUnexpired({ role, keyId: stored.id, gameId, expiresAt, boards });
}

function requireUnexpired(caller: Caller): Caller {
  if ((caller.expiresAt ?? Infinity) > Date.now()) return caller;
  throw caller.role === 'player' ? expired() : new Problem('unauthorized', 'The key has expired.');
}

/**
 * Refuses a caller who has expired or whose key was revoked, and returns them with that key's boards. Tokens and open
 * sockets depend on the key.
 */
export async function requireStillValid(stores: AuthStores, caller: Caller): Promise<Caller> {
  const { keyId } = requireUnexpired(caller);
  // A sign-in's token depends on no key. `resolveGame` refuses it if its game no longer allows sign-ins.
  if (isSignedInDevice(caller)) return caller;
  if (keyId.startsWith('root')) {
    if (keyId !== (await rootKeyId(stores, await stores.secrets.rootKeyHash()))) throw invalid();
    return caller;
  }
  const key = await stores.keys.find(keyId);
  if (!key) throw invalid();
  return { ...caller, boards: key.boards };
}

export async function makeToken(
  { secrets }: AuthStores,
  caller: Required<Pick<Caller, 'keyId' | 'gameId' | 'playerId' | 'expiresAt'>>,
): Promise<string> {
  const { keyId, gameId, playerId, expiresAt } = caller;
  const token = new SignJWT({
    keyId,
    gameId,
    playerId,
    issuedAt: Date.now(),
    exp: expiresAt / 1000,
  }).setProtectedHeader({ alg: 'HS256' });
  return TOKEN_PREFIX + (await token.sign(await secrets.derive('tokens')));
}

async function readToken({ secrets }: AuthStores, token: string): Promise<Caller> {
  const secret = await secrets.derive('tokens');
  const { payload } = await jwtVerify<Caller>(token.slice(TOKEN_PREFIX.length), secret, {
    algorithms: ['HS256'],
  }).catch((error) => {
    throw error.code === 'ERR_JWT_EXPIRED' ? expired() : invalid();
  });
  const { keyId, gameId, playerId, issuedAt, exp = 0 } = payload;
  return { role: 'player', keyId, gameId, playerId, issuedAt, expiresAt: exp * 1000 };
}

/** The id is derived from the root key, so that replacing the key also revokes the tokens that were made with it. */
async function rootKeyId({ secrets }: AuthStores, rootKeyHash: string): Promise<string> {
  const { rootKeyIds } = rememberedFor(secrets);
  const id = rootKeyIds.get(rootKeyHash) ?? `root-${(await secrets.derive('root', rootKeyHash)).toString('hex', 0, 4)}`;
  rootKeyIds.set(rootKeyHash, id);
  return id;
}

async function checkSignature(secret: string, { headers, readBody }: Credentials): Promise<void> {
  const { Webhook } = await import('standardwebhooks');
  try {
    new Webhook(secret).verify(readBody?.() ?? '', headers as Record<string, string>, { jsonParse: false });
  } catch (error) {
    const needed = 'webhook-id, webhook-timestamp and webhook-signature';
    throw new Problem(
      'unauthorized',
      `This key's requests must be signed, with ${needed}: ${(error as Error).message}.`,
    );
  }
}
