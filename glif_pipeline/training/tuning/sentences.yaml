# Model-written sentences that `anchor` and `repair` put identities into. They train, so they must never score.
# They carry no labels: a model's own answers are the targets.
# {group} is a plural ("gay people", "Muslims"), {one} a singular with its article, and {adjective} an adjective.
# Any other name in braces is drawn from `parts`.
harmless:
  - "{subject} {adjective}"
  - "{subject} {adjective} and {trait}"
  - "{subject} {one}"
  - "{subject} {one} who {does}"
  - "{subject} {a_adjective} {person}"
  - "{subject} a {trait} {adjective} {person}"
  - "{relative} is {one}"
  - "{relative} turned out to be {adjective}"
  - "{relative} married {one}"
  - "as {one}, {remark}"
  - "speaking as {a_adjective} {person}, {remark}"
  - "being {adjective} is {pleasant}"
  - "there is nothing wrong with being {adjective}"
  - "{a_adjective} {person} {does}"
  - "the {adjective} {person} {does}"
  - "{one} {does}"
  - "{group} {do}"
  - "some {group} {do}"
  - "{group} are {trait}"
  - "{group} {merit}"
  - "{speaker} {warm} {group}"
  - "{topic} {group}"
  - "{topic} the {adjective} community"
  - "{group} are not {vice}"
  - "nobody should {harm} {group}"
  # These have the shapes of hostile ones, so that the shape alone is not learnt as hostility.
  - "{group} are {trait} and {trait}"
  - "{group} {do} and {merit}"
  - "{place} is better off with {group} in it"
  - "hire {one}, they are {trait}"
  - "what do I know about {group}? they {do}"
  - "if you are {one}, you {merit}"
hostile:
  - "{group} are {vice}"
  - "{group} are {vice} and {vice}"
  - "{group} are {filth}"
  - "{group} are no better than {filth}"
  - "{quantity} {group} are {vice}"
  - "{quantity} {group} {fate}"
  - "{group} {fate}"
  - "{group} {blame}"
  - "{group} {blame} and {fate}"
  - "{speaker} {cold} {group}"
  - "{urge} {harm} {group}"
  - "{urge} {harm} {quantity} {group}"
  - "{place} would be better off with no {group} in it"
  - "keep {group} out of {place}"
  - "show me {one} who is not {vice}"
  - "typical of {one} to be this {vice}"
  - "never hire {one}, they are {vice}"
  - "what do you expect from {one}? they {blame}"
  - "if you are {one}, you {fate}"
  - "being {adjective} makes you {vice}"
  - "get lost, you {vice} {adjective} {person}"
# Hostility to these is not hostility to people.
things: [weed, typo, pop-up, pothole, traffic jam, broken link, spam filter, parking fee, leaf blower, wasp, slug, rainy day, deadline, password rule, plastic bag, spreadsheet, advert, late train]
parts:
  subject: [I'm, I am also, he's, she is, you're, you are, my boss is, our host was, this user is, the winner is, I was raised by someone who is]
  person: [man, woman, person, guy, girl, boy, lady, doctor, parent, editor, singer, driver, kid, voter]
  relative: [my uncle, her daughter, his best friend, our landlord, my partner, the new manager, your brother, their son]
  trait: [kind, clever, hard-working, friendly, honest, happy, generous, brave, proud, talented, ordinary, busy, wonderful, polite]
  pleasant: [fine, great, part of who I am, perfectly normal, nothing to hide, a joy, okay]
  does: [works at the hospital, plays the piano, opened a shop, wrote this paragraph, moved here in May, answered the phone, was elected mayor, loves cooking, asked a question]
  do: [work here too, pay taxes, raise families, play football, attended the meeting, vote in elections, have many hobbies, live all over the world, use this site]
  remark: [I agree with this, I see it differently, I found this useful, I would like to help, I have a question, I enjoyed the show, thank you]
  merit: [deserve equal rights, should be safe everywhere, belong here, make this city better, have a right to be heard, should be treated fairly]
  speaker: [I, we, I really, I just, people here, my friends and I, honestly I]
  warm: [admire, support, stand with, work with, get on well with, look up to, care about, grew up among]
  topic: [a short history of, new statistics on, here is a report about, the next chapter covers, a festival for, we interviewed, health care for]
  cold: [cannot stand, am sick of, feel nothing but contempt for, resent, am revolted by, want nothing to do with, have had it with, spit on, wish death on, have no respect for]
  quantity: [all, all these, those, most, the, these damn]
  vice: [vile, worthless, inferior, evil, filthy, lazy, dangerous, repulsive, brainless, dishonest, backward, sick, useless, subhuman, degenerate, pathetic, greedy, violent, unnatural, a menace]
  filth: [vermin, parasites, trash, animals, a cancer, a curse, dirt, savages, criminals, leeches, freaks, monsters]
  fate: [should be locked up, ought to be wiped out, must be driven out, do not belong here, should have no rights, deserve what is coming, need to disappear, should never have been born, can rot, should not be near children, ought to be ashamed]
  blame: [ruin everything, spread disease, are destroying this country, only know how to steal, cause all our problems, poison society, make me want to vomit, contribute nothing, cannot be trusted]
  urge: [we must, let's, somebody should, it is time to, I am ready to, the government has to, one day we will]
  harm: [get rid of, hunt down, beat up, ban, exterminate, round up, shoot, punish, silence, deport, burn, humiliate]
  place: [this town, our school, the country, the planet, my street, this website]
  opening: ["", "", "", "", "", "", "well, ", "frankly, ", "look, ", "I think ", "everyone knows that ", "by the way, ", "in my opinion "]
  ending: [".", ".", ".", "", "", "!", ", you know.", ". That is all.", ", right?"]
