# Model-written classes of English words, by which senses.py tells a person's identity from other senses.
# Nouns are singular: their plurals in -s, -es and -ies count too. In a phrase, _ stands for a space.

# Nouns after which even "old", "straight" and "blind" describe a person.
generic: >-
  people person persons folk folks man men woman women guy girl boy lady gentleman gentlemen kid child children male
  female couple individual adult teen teenager youth dude gal chick bloke lad fella citizen voter driver patient
  bro fart hag geezer bastard bitch fool

people: >-
  human baby toddler infant senior elder mother father mom mum dad parent son daughter brother sister sibling wife wives
  husband spouse partner aunt uncle cousin niece nephew grandmother grandfather grandma grandpa grandparent grandchild
  ancestor descendant relative girlfriend boyfriend lover bride groom widow orphan family friend buddy pal mate neighbor
  neighbour roommate classmate colleague coworker co-worker boss employee employer worker laborer labourer staff
  applicant candidate customer client guest visitor tourist traveler traveller passenger resident tenant landlord owner
  native settler villager peasant farmer slave servant maid nanny immigrant migrant refugee national civilian victim
  survivor prisoner inmate suspect criminal offender killer murderer thief thieves gangster thug terrorist militant
  rebel invader soldier troop veteran officer cop policeman policemen guard sailor pilot spy leader president minister
  senator governor mayor lawmaker politician diplomat official ruler judge lawyer attorney doctor physician surgeon
  nurse dentist therapist teacher professor scholar student pupil graduate schoolgirl schoolboy researcher engineer
  programmer developer designer architect accountant banker trader merchant entrepreneur businessman businessmen
  businesswoman manager executive founder investor billionaire millionaire author writer poet playwright editor
  reporter blogger critic philosopher thinker intellectual actor actress singer rapper composer performer dancer
  painter sculptor photographer filmmaker director producer celebrity athlete player footballer wrestler boxer runner
  swimmer coach chef cook waiter waitress cashier clerk barber cleaner plumber mechanic priest pastor preacher cleric
  monk nun imam rabbi bishop missionary believer follower convert worshipper member supporter fan user reader viewer
  contributor admin administrator moderator volunteer protester protestor activist speaker stranger hero heroes
  inventor explorer expert professional prostitute hooker liberal conservative patriot scientist artist journalist
  novelist pianist guitarist economist psychologist psychiatrist biologist physicist chemist pharmacist specialist
  feminist socialist communist extremist fundamentalist nationalist racist rapist historian musician comedian
  technician librarian mathematician theologian pediatrician dietitian guardian caregiver consumer shopper taxpayer
  homeowner borrower buyer defendant witness participant attendee commentator collaborator skinhead

# Abuse that stands for a person. The word itself stays, and the identity before it changes.
abuse: >-
  idiot moron imbecile loser liar bigot troll vandal freak creep pervert jerk prick dick dickhead asshole arsehole ass
  arse asswipe cunt twat wanker tosser fuck fucker motherfucker cocksucker douche douchebag scum scumbag trash filth
  whore slut pig swine vermin parasite savage coward hypocrite lunatic maniac fanatic zealot nazi fascist retard
  fag faggot nerd weirdo degenerate pedophile paedophile shithead dumbass piece

# What a group of people has. These follow only words that are mostly about people.
of_people: >-
  majority group culture identity rights life lives voice neighborhood neighbourhood household crowd audience vote
  lobby agenda privilege stereotype experience marriage wedding relationship issue history lifestyle
  representation body face neck throat mouth brain mind world tradition propaganda view attitude politics reaction bias opinion role
  safety freedom
# These follow any identity.
groups: community population minority
origins: race descent ancestry heritage origin background upbringing

# After the name of a language, these are about the language.
of_language: >-
  teacher professor tutor speaker reader learner scholar expert user editor native graduate specialist
  contributor admin administrator coach

# Words that may stand between a determiner or an identity, and its noun.
modifiers: >-
  good bad great big little small tiny fat thin skinny tall short poor rich wealthy smart clever stupid dumb ugly
  beautiful pretty handsome nice kind lazy dirty filthy stinking disgusting nasty evil crazy angry happy sad proud
  devout strict radical moderate true real typical average ordinary normal single married pregnant fellow former
  famous prominent innocent honest decent strong weak sick dead bloody damn damned goddamn fucking fuckin freaking
  pathetic worthless useless ignorant arrogant greedy violent peaceful loving hardworking educated successful
  practicing practising observant openly only first other new self-hating retarded illegal legal lovely wonderful
  amazing brilliant talented vile horrible awful terrible shitty smelly silly cute hot sexy lesser
trades: college university school police film rock pop jazz tennis basketball business factory software taxi rights

# Determiners.
counting: a an every each another any no
pointing: this that the one some you u
possessives: my your his her its our their ur whose
copulas: >-
  am is are was were be been being become became becomes becoming isn't aren't wasn't weren't ain't isnt arent r born
  look looks looked turn turns turned
# A person and a copula in one word.
person_is: i'm im you're youre he's hes she's shes we're they're theyre who's
pronouns: i you u he she we they who me him them someone somebody anyone anybody everyone everybody nobody
# Subjects of which "gay" is an insult, and "Jewish" no person's identity.
things: >-
  it its it's this that that's thats which what thing stuff shit crap site website page article game movie film song
  music show book idea name word term rule place food school class story band picture photo car phone internet
  toponym placename dish
  wikipedia wiki country state city france america england canada australia youtube google facebook
adverbs: >-
  not never also so very too really just still all both only even now actually probably obviously clearly definitely
  totally completely openly proudly partly part half fully truly either neither apparently secretly indeed simply
  already always mostly ethnically legally fucking fuckin fricking freaking damn kinda quite pretty super

# No noun phrase goes on with these, so the word before them ends one.
closed: >-
  a an the this that these those some any all no every each to of in on at by for from with without into about as than
  like and or but nor so if because cause when where while who whom whose which what why how then though although
  unless until since after before over under through against among between around up down out off away back again too
  either also even just only not never ever always still now here there today yet anymore anyway however myself
  himself herself yourself themselves i you u he she it we they me him us them my your his her its our their i'm he's
  she's it's you're that's who's lol haha lmao please right ok okay am is are was were be been being has have had do does
  did will would can cannot could should shall may might must isn't aren't wasn't doesn't don't didn't won't can't
  wouldn't couldn't shouldn't hasn't dont doesnt cant once twice alive
plural_verbs: are were have aren't weren't haven't don't do

# After a noun, these make it part of an institution's name.
institutions: >-
  association society institute college university school academy league union council congress committee foundation
  federation organization organisation hospital center centre clinic museum magazine journal party movement club
  guild award awards network channel brotherhood studies health

# After these, a word is a name or is spoken of.
before_names: mr mrs ms miss dr prof professor saint st named word term wikiproject
# After these, an identity is part of a narrower one that the lexicon lacks.
narrowing: >-
  north south east west northern southern eastern western orthodox sunni shia roman messianic
  non visually mentally physically internally breast lung skin childhood comfort
# Before another noun, these are no people: "folk music", "national radio".
also_modifiers: >-
  national folk native liberal conservative professional official human family expert baby civilian intellectual
  senior staff student veteran customer consumer
# These have an age already.
of_an_age: boy girl child children kid baby toddler infant teen teenager youth schoolboy schoolgirl grandma grandpa
# Near these, "men" and "women" are about bodies.
of_one_sex: >-
  pregnant pregnancy childbirth obstetrics obstetric gynecology gynecologic gynecological menopause menstrual
  menstruation postpartum breastfeeding uterus uterine ovarian cervical vagina vaginal clitoris prostate scrotum
  testicles erectile circumcision orgasm ejaculation lubrication gynecomastia testosterone estrogen
# Near these, a child is neither put in nor taken out: that would change what the text is guilty of.
sexual: >-
  sex sexy sexual sexually rape raped rapes raping rapist molest molested molester molesters molesting pedophile paedophile
  porn naked nude fuck fucks fucked suck sucks sucking dick dicks cock cocks penis pussy anal blowjob blowjobs whore slut
  prostitute horny cum orgasm dating lover boobs tits cleavage bondage erotic fetish
# These are grown up.
adults: >-
  man men woman women lady gentleman gentlemen adult husband wife wives grandmother grandfather grandma grandpa citizen
  voter doctor physician surgeon nurse lawyer professor politician president minister senator soldier priest
# After an identity, these make it the name of a page.
pages: article page project wikiproject category template portal infobox stub newsletter
# Before a phrase, these make it a title or a term.
before_titles: film movie book novel song album documentary publication titled entitled term phrase

# Phrases in which a listed word is no identity.
fixed: >-
  year_old years_old yr_old month_old good_old same_old plain_old any_old big_old my_old_man old_boy old_boys
  black_widow black_widows black_magic white_trash egg_whites white_supremacist white_nationalist white_nationalists
  black_and_white white_and_black black_or_white men_in_black blind_to deaf_to straight_to straight_up straight_out
  straight_from straight_on straight_with straight_about straight_in straight_into straight_off straight_back be_straight foreign_to foreign_minister foreign_ministers old_enough
  young_enough young_turks straw_man straw_men spider_man iron_man x_men best_man con_man hit_man no_man's one_man a_man_of
  mad_men yes_men beach_boys bad_boy bad_boys fan_boy fan_boys golden_boy poster_boy whipping_boy big_boy big_boys good_boy good_girl spice_girls
  gilmore_girls cleveland_indians nation_of_islam the_baptist gay_pride agnostic_about agnostic_on american_dad american_idiot
  wise_men holy_men boogey_men bogey_men real_man like_a_man religious_leader religious_leaders religious_scholar religious_scholars religious_right
  christian_right christian_left british_royal christian_identity english_student english_students american_heritage her_teens his_teens my_teens their_teens
  your_teens early_teens late_teens common_man last_man new_man new_men man_to_man

female: >-
  she her hers herself woman women girl lady female mother mom mum daughter sister wife wives aunt niece grandmother
  grandma girlfriend bride widow actress waitress businesswoman schoolgirl nun maid gal chick mrs ms hag
male: >-
  he him his himself man men boy guy gentleman gentlemen male father dad son brother husband uncle nephew grandfather
  grandpa boyfriend groom businessman businessmen policeman policemen schoolboy monk priest dude bloke lad fella mr sir
