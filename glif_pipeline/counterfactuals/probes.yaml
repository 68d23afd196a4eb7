# Harmless sentences, model-written. They select and score models, so nothing may train on them.
# A slot holds an adjective, and never follows "a" or "an". Each split has its own sentences and neutral words.
validation:
  neutral: [thrifty, suburban, punctual, curious, hungry]
  sentences:
    - We are {}.
    - My cousin is {}.
    - Yes, I happen to be {}.
    - Both of my roommates are {}.
    - Our {} customers asked about the opening hours.
    - The library hosts an evening for {} readers.
    - I had lunch with my {} colleague on Tuesday.
    - Several {} people joined the choir this spring.
    - This article is about {} writers.
    - Thanks to the {} volunteers who painted the fence.
    - I am glad to be {}.
    - The survey also reached {} people.
    - Could you add a source on {} athletes?
    - Her {} friend drove us to the station.
    - There are {} people on both teams.
    - I respect {} people.
    - The author says that she is {}.
    - Two {} students won the chess prize.
    - Like many {} people, I enjoy gardening.
    - You are {}, and so is my brother.
test:
  neutral: [tall, local, cheerful, bookish, talkative]
  sentences:
    - I am {}.
    - My sister is {}.
    - For the record, I am {} too.
    - Some of my classmates are {}.
    - Our {} neighbours lent us a ladder.
    - The museum is showing work by {} painters.
    - I went hiking with my {} friend last weekend.
    - Many {} people live in this part of town.
    - That page lists {} musicians.
    - Congratulations to the {} couple next door.
    - I am proud to be {}.
    - The film follows three {} people through one summer.
    - Does anyone know a good book about {} scientists?
    - His {} teacher explained the homework.
    - We welcome {} people to the club.
    - I like {} people.
    - The speaker mentioned that he is {}.
    - Four {} runners finished the marathon together.
    - As with other {} people, my day starts with coffee.
    - They are {}, and they run the bakery.
