/** The indexes of each release's tables, oldest release first. Add a release's when you record it, and change none. */
export const INDEXES = {
  '0.1.0': {
    Catalog: ['byGame', 'byBoard'],
    Entries: ['byPlayer'],
    Ledger: ['byState'],
    Profiles: ['byGame'],
    Sockets: [],
  },
  '0.2.0': {
    Audit: ['byGame', 'byKey', 'byPlayer'],
    Catalog: ['byGame', 'byBoard'],
    Entries: ['byPlayer'],
    Jobs: ['byGame', 'byDue', 'byTime'],
    Ledger: ['byState'],
    Profiles: ['byGame'],
    Sockets: [],
  },
};
